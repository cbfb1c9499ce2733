"""Runs PyTorch's profiler so that its trace holds all that a replay can use."""

from __future__ import annotations

import enum
import os
import warnings
from pathlib import Path
from types import TracebackType
from typing import Any, ClassVar

from ._arguments import Name
from ._errors import InputError, MachineFailed, warn
from ._trace_file import DISTURBED, STEP_MARK, check_writable, launcher_rank, path_for_rank, save_trace

# DDP rebuilds its buckets in the second step, and the optimizer allocates its state in the first.
DEFAULT_WARMUP_STEPS = 3


class State(enum.Enum):
    IDLE = enum.auto()
    PREPARED = enum.auto()
    RECORDING = enum.auto()
    DONE = enum.auto()


class Profile:
    """The context manager that `profile` returns. It also serves as the path of its trace."""

    # PyTorch does not know of a profile that is still warming up.
    _open: ClassVar[Profile | None] = None

    def __init__(self, path: Name, steps: int | None, warmup: int, stacks: bool) -> None:
        self._torch = import_torch()
        self._steps = steps
        self._warmup = warmup
        self._stacks = stacks
        self._marks = 0
        self._state = State.IDLE
        self._profiler: Any = None
        self._pattern = os.fspath(path)
        self._folder = Path.cwd()
        rank = group_rank(self._torch)
        self._rank = launcher_rank() if rank is None else rank
        self.path = path_for_rank(self._folder, self._pattern, self._rank)

    def __fspath__(self) -> str:
        return str(self.path)

    def __enter__(self) -> Profile:
        if self._profiler is not None:
            raise InputError("a profile records once; call nodetwin.profile again")
        is_nested = Profile._open is not None and Profile._open._state is not State.DONE
        if is_nested or self._torch.autograd._profiler_enabled():
            raise InputError("another profiler is running, and PyTorch allows only one")
        check_writable(self.path)
        is_cold = self._torch.cuda.is_available() and not self._torch.cuda.is_initialized()
        if is_cold and self._warmup == 0:
            warn("nothing has run on the GPU yet, so the trace will hold its start-up; run a few steps first")
        self._profiler = make_profiler(self._torch, self._stacks)
        self._advance()
        Profile._open = self
        return self

    def step(self) -> None:
        """Marks the end of a step. It does not wait for the GPU, except where the recording starts and ends."""
        if self._profiler is None:
            raise InputError("step() belongs inside the 'with' block")
        self._check_undisturbed()
        if self._state is State.RECORDING:
            self._leave_mark()
        self._marks += 1
        self._advance()

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 traceback: TracebackType | None) -> None:
        if Profile._open is self:
            Profile._open = None
        if self._state is State.DONE:
            return
        if error is not None:
            self._discard()
            return
        self._check_undisturbed()
        recorded_steps = self._marks - self._warmup
        needs_marks = self._warmup > 0 or self._steps is not None
        if needs_marks and recorded_steps <= 0:
            self._discard()
            raise InputError(f"no trace was written: the block called step() {self._marks} times, and the first "
                             f"{self._warmup} steps are warm-up. Call step() after each step, or leave out "
                             "'steps' and 'warmup' to record the whole block")
        self._finish()
        if self._steps is not None:
            warn(f"the block ended after {recorded_steps} of the {self._steps} steps to record")

    def _is_disturbed(self) -> bool:
        """Whether another profiler has replaced or stopped ours. To start or stop ours would then crash PyTorch."""
        is_running = bool(self._torch.autograd._profiler_enabled())
        if self._state is State.RECORDING:
            return not is_running
        is_due = self._state is State.IDLE and self._marks + 1 >= self._warmup - 1
        return is_running and (is_due or self._state is State.PREPARED)

    def _check_undisturbed(self) -> None:
        if self._is_disturbed():
            self._discard()
            raise InputError(DISTURBED)

    def _follow_rank(self) -> None:
        """The process group may have been made inside the block."""
        rank = group_rank(self._torch)
        if rank is not None and rank != self._rank:
            self._rank = rank
            self.path = path_for_rank(self._folder, self._pattern, rank)
            check_writable(self.path)

    def _advance(self) -> None:
        # The profiler's own start-up falls in the last step of warm-up.
        if self._state is State.IDLE and self._marks >= self._warmup - 1:
            with warnings.catch_warnings():
                # PyTorch 2.11 says this of every profiler, though ours has only one cycle.
                warnings.filterwarnings("ignore", ".*Profiler clears events")
                self._profiler.prepare_trace()
            self._state = State.PREPARED
        if self._state is State.PREPARED and self._marks >= self._warmup:
            self._follow_rank()
            settle_gpus(self._torch, launch=True)
            self._profiler.start_trace()
            self._state = State.RECORDING
            self._leave_mark()
        has_all_steps = self._steps is not None and self._marks >= self._warmup + self._steps
        if self._state is State.RECORDING and has_all_steps:
            self._finish()

    def _leave_mark(self) -> None:
        with self._torch.profiler.record_function(STEP_MARK):
            pass

    def _discard(self) -> None:
        is_disturbed = self._is_disturbed()
        state, self._state = self._state, State.DONE
        if is_disturbed:
            return
        # A profiler that was prepared can only be released by starting and stopping it.
        if state is State.PREPARED:
            self._profiler.start_trace()
        if state is not State.IDLE:
            self._profiler.stop_trace()

    def _finish(self) -> None:
        try:
            settle_gpus(self._torch, launch=False)
        finally:
            self._state = State.DONE
            self._profiler.stop_trace()
        if has_overflowed(self._torch):
            raise MachineFailed("no trace was written, because the profiler's buffers filled up, and it dropped the "
                                "GPU's later work. Record fewer steps")
        self._follow_rank()
        save_trace(self._profiler, self.path, marks=self._marks - self._warmup + 1)


def profile(path: Name, *, steps: int | None = None, warmup: int | None = None, stacks: bool = False) -> Profile:
    """Records a PyTorch trace with shapes, allocations and synchronisation records. It needs only torch.

    By default the whole `with` block is recorded, so run a few steps before it. With `steps`, call `step()` after each
    step: `warmup` steps (3 by default) are left out, the next `steps` are recorded, and the rest run unprofiled.
    `stacks` also records Python's calls, which slows the host. A path that ends in ".gz" is compressed, and "{rank}" in
    it stands for this process's rank.
    """
    if warmup is None:
        warmup = 0 if steps is None else DEFAULT_WARMUP_STEPS
    if steps is not None and steps < 1:
        raise InputError(f"steps must be at least 1, not {steps}")
    if warmup < 0:
        raise InputError(f"warmup must be at least 0, not {warmup}")
    return Profile(path, steps, warmup, stacks)


def import_torch() -> Any:
    try:
        import torch
    except ImportError as failure:
        raise ImportError(f"nodetwin.profile needs PyTorch 2: {failure}") from failure
    if not torch.profiler.kineto_available():
        raise MachineFailed("this PyTorch was built without Kineto, so its profiler cannot trace a GPU. "
                            "Use another build, or 'nodetwin-calibrate record'")
    return torch


def make_profiler(torch: Any, stacks: bool) -> Any:
    activities = [torch.profiler.ProfilerActivity.CPU]
    if torch.cuda.is_available():
        activities.append(torch.profiler.ProfilerActivity.CUDA)
    try:
        config = torch._C._profiler._ExperimentalConfig(enable_cuda_sync_events=True)
    except (AttributeError, TypeError):
        config = None
        warn("this PyTorch writes no synchronisation records, so a replay will infer the waits between streams")
    return torch.profiler.profile(activities=activities, record_shapes=True, profile_memory=True, with_stack=stacks,
                                  experimental_config=config)


def settle_gpus(torch: Any, launch: bool) -> None:
    """Waits for the GPUs that this process uses, so that no work straddles an end of the trace.

    The first launch under the profiler is slow, so with `launch` each GPU gets one before the recording starts.
    """
    if not torch.cuda.is_initialized():
        return
    for gpu in range(torch.cuda.device_count()):
        # Touching any other GPU would create a context on it.
        if is_in_use(torch, gpu):
            if launch:
                torch.ones(1, device=f"cuda:{gpu}")
            torch.cuda.synchronize(gpu)


def is_in_use(torch: Any, gpu: int) -> bool:
    try:
        return bool(torch.cuda.memory_reserved(gpu) > 0)
    except RuntimeError:
        # An allocator that was plugged in, such as RMM's, keeps no statistics.
        return bool(gpu == torch.cuda.current_device())


def group_rank(torch: Any) -> int | None:
    has_group = torch.distributed.is_available() and torch.distributed.is_initialized()
    return int(torch.distributed.get_rank()) if has_group else None


def has_overflowed(torch: Any) -> bool:
    """Once its buffers are full, Kineto drops the GPU's records, and still writes a trace that looks whole."""
    is_stopped = getattr(torch.autograd, "_is_kineto_stopped", None)
    return is_stopped is not None and bool(torch.cuda.is_available() and is_stopped())
