"""Programs that run beside a bot, within its sandbox or container. Every runner starts a bot through `bot`.

They are started for every match by the bot's interpreter, which may not have the arena installed. So they import
nothing of the arena's, and little else.
"""
