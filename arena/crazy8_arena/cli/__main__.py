import atexit
import gc
import signal


def start() -> None:
    # Until `main` sets its own handler there is nothing to tidy, and Ctrl-C needs no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Looking for garbage among the imports, and again on leaving, would take a tenth of a short command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    from crazy8_arena.cli.main import main

    main()


if __name__ == "__main__":
    start()
