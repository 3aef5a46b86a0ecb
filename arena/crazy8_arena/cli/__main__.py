from crazy8_arena.cli.main import main

main()
