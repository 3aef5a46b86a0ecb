import signal


def start() -> None:
    # Until `main` sets its own handler there is nothing to tidy, and Ctrl-C needs no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from crazy8_arena.cli.main import main

    main()


if __name__ == "__main__":
    start()
