"""Raising an exception as a chosen function call begins, which is where Python takes Ctrl-C."""

import gc
import inspect
import sys


def _traced(action, on_call):
    def trace(frame, event, argument):
        if not frame.f_code.co_flags & inspect.CO_GENERATOR:  # one being closed swallows errors
            on_call()

    gc.disable()  # and so do finalizers
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(None)
        gc.enable()


def calls_in(action):
    calls = []
    _traced(action, lambda: calls.append(None))
    return len(calls)


def interrupted(action, call, error=KeyboardInterrupt):
    """Whether `action` made that many calls, and so was cut short."""
    left = iter(range(call))

    def on_call():
        if next(left, None) is None:
            raise error

    try:
        _traced(action, on_call)
    except error:
        return True
    return False
