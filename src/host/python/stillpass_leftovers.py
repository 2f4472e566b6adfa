"""Finds the tasks and threads that an agent left running, whose model calls would count in its next attempt."""
import os
import sys
import threading
import time
import traceback
import warnings

GRACE_SECONDS = 0.1
IDLE_WORKER = ("concurrent.futures.thread", "_worker")
FOREIGN = (os.path.dirname(__file__), os.path.dirname(os.__file__), "<")


def is_own(filename):
    return not filename.startswith(FOREIGN) and "-packages" not in filename


def is_at_work(thread):
    """Not so the daemons of libraries, such as an exporter of traces, nor a pool's worker that waits for work."""
    frame = sys._current_frames().get(thread.ident)
    if frame is None or (frame.f_globals.get("__name__"), frame.f_code.co_name) == IDLE_WORKER:
        return False
    runs_own_code = any(is_own(one.f_code.co_filename) for one, _ in traceback.walk_stack(frame))
    return runs_own_code or not thread.daemon or isinstance(thread, threading.Timer)


def has_tasks(loops):
    """A task goes on only while its loop runs. Many, such as one that closes a client, need only a moment."""
    import asyncio

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # A library's `run_sync` keeps this one from call to call.
            loops = {*loops, asyncio.get_event_loop()}
    except RuntimeError:
        pass
    for loop in loops:
        tasks = asyncio.all_tasks(loop)
        if tasks and not loop.is_running() and not loop.is_closed():
            loop.run_until_complete(asyncio.wait(tasks, timeout=GRACE_SECONDS))
            if asyncio.all_tasks(loop):
                return True
    return False


def has_leftovers(threads_of_import, loops):
    if "asyncio" in sys.modules and has_tasks(loops):
        return True
    deadline = time.monotonic() + GRACE_SECONDS
    while any(is_at_work(thread) for thread in threading.enumerate() if thread not in threads_of_import):
        if time.monotonic() > deadline:
            return True
        time.sleep(0.005)
    return False
