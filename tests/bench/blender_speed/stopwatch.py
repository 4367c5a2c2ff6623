"""Times each call that Blender makes to the add-on: operators, panels, gizmos, handlers, timers and overlays."""

import functools
import inspect
import time
from contextlib import contextmanager

import bpy

import blender_addon
from blender_addon.push.preview import live
from blender_addon.ui.overlays import add_overlays, remove_overlays

_METHODS = "invoke", "execute", "modal", "poll", "draw", "draw_header", "draw_header_preset", "test_select"


class Stopwatch:
    """`calls` gathers their milliseconds. One that another makes is part of that.

    `updates` are those of Blender's own evaluation of the scene, between the calls.
    """

    def __init__(self):
        self.calls, self.updates, self._inside, self._update_began, self._paused = [], [], False, 0.0, 0.0

    @contextmanager
    def paused(self):
        """For the benchmark's own work."""
        was_inside, self._inside, started = self._inside, True, time.thread_time()
        yield
        self._inside, self._paused = was_inside, self._paused + time.thread_time() - started

    def timed(self, function):
        @functools.wraps(function)
        def call(*arguments):
            if self._inside:
                return function(*arguments)
            self._inside, started = True, time.thread_time() - self._paused
            try:
                return function(*arguments)
            finally:
                self._inside = False
                self.calls.append(1000 * (time.thread_time() - self._paused - started))

        return call

    def _timed_method(self, method):
        """Blender passes a method as many arguments as it names, and crashes on `*arguments`."""
        call = self.timed(method)
        by_count = {2: lambda own, context: call(own, context), 3: lambda own, context, more: call(own, context, more)}
        return by_count[method.__code__.co_argcount]

    def _before_update(self, *_):
        self._update_began = time.thread_time()

    def _after_update(self, *_):
        if not self._inside:
            self.updates.append(1000 * (time.thread_time() - self._update_began))

    def watch_the_addon(self):
        for cls in blender_addon.CLASSES:
            for name in _METHODS:
                method = inspect.getattr_static(cls, name, None)
                if isinstance(method, classmethod):
                    setattr(cls, name, classmethod(self._timed_method(method.__func__)))
                elif inspect.isfunction(method):
                    setattr(cls, name, self._timed_method(method))
        for handlers, handler in live._HANDLERS:
            handlers[handlers.index(handler)] = bpy.app.handlers.persistent(self.timed(handler))
        live._HANDLERS, live._tick = (), self.timed(live._tick)
        bpy.app.handlers.depsgraph_update_pre.append(self._before_update)
        bpy.app.handlers.depsgraph_update_post.insert(0, self._after_update)
        remove_overlays()
        add_overlays((editor, self.timed(draw), stage) for editor, draw, stage in blender_addon.OVERLAYS)
