"""Windows' counterpart of a process group. Unlike `taskkill /T`, it reaches a process whose parent has ended."""

from __future__ import annotations

import ctypes
import sys
from ctypes.wintypes import HANDLE

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
_RIGHTS = 0x1 | 0x100 | 0x800  # PROCESS_TERMINATE, PROCESS_SET_QUOTA and PROCESS_SUSPEND_RESUME
_KILLED = 1  # an exit code

_kernel32 = ctypes.WinDLL("kernel32")
_kernel32.CreateJobObjectW.restype = HANDLE
_kernel32.OpenProcess.restype = HANDLE
_ntdll = ctypes.WinDLL("ntdll")


class WindowsJob:
    def __init__(self, suspended_process_id: int) -> None:
        """Takes the process in and only then lets it run, so that nothing that it starts can escape."""
        self._handle = HANDLE(_kernel32.CreateJobObjectW(None, None))
        process = HANDLE(_kernel32.OpenProcess(_RIGHTS, False, suspended_process_id))
        _kernel32.AssignProcessToJobObject(self._handle, process)
        _ntdll.NtResumeProcess(process)  # `subprocess` closes the handle that ResumeThread would need
        _kernel32.CloseHandle(process)

    def kill(self) -> None:
        _kernel32.TerminateJobObject(self._handle, _KILLED)

    def close(self) -> None:
        _kernel32.CloseHandle(self._handle)
