"""Confinement on Linux: Landlock for files, seccomp for the rest, and no privileges."""

import ctypes
import errno
import os
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import landlockpy
import seccompy
from landlockpy import AccessFS, Scope
from seccompy import ArgCmp, CmpOp, syscalls

from rtedu.classroom.grading.confinement.libraries import without

READ = AccessFS.READ_FILE | AccessFS.EXECUTE
DEVICES = AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK

REFUSED = """
    bind connect listen sendmsg sendmmsg io_uring_setup
    ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd perf_event_open
    add_key keyctl request_key bpf userfaultfd setns unshare open_by_handle_at fanotify_init
    shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink
    truncate ioprio_set sched_setattr sched_setparam sched_setscheduler
""".split()
# Landlock does not guard a file's mode, owner or dates, and seccomp cannot see whose file it is.
# These calls succeed and do nothing, so that `shutil.copy` works. So do the two that would take a
# process out of the group that is killed at the end.
IGNORED = """
    chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr setxattrat removexattr lremovexattr fremovexattr removexattrat
    file_setattr setsid setpgid
""".split()
SIGNALS = "kill tgkill tkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal".split()
SIGNAL_SCOPE_ABI = 6  # from which Landlock tells a process's own children from others
F_SETOWN, F_SETOWN_EX, FIOSETOWN, SIOCSPGRP, FS_IOC_SETFLAGS = 8, 15, 0x8901, 0x8902, 0x40086602
CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH, CAPABILITY_VERSION = 1, 2, 0x20080522
PR_SET_KEEPCAPS, PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE = 8, 47, 2
NOBODY = 65534


def confine(folder: Path, readable: Sequence[Path], hidden: list[Path]) -> None:
    """Apply all that this kernel has. The probe tells whether that is enough."""
    if len(os.listdir("/proc/self/task")) > 1:
        raise RuntimeError("a library has started a thread, which would not be confined")
    abi = 0
    with suppress(OSError):  # a container may forbid the question
        abi = landlockpy.abi_version()
    if os.geteuid() == 0:
        _leave_root(folder, may_search=abi > 0)
    if abi:
        _restrict_files(folder, readable, hidden)
    if seccompy.supported():
        _restrict_calls(abi)


def _leave_root(folder: Path, may_search: bool) -> None:
    """Python may be under /root. Where Landlock decides what is read, modes need not."""
    libc, header = ctypes.CDLL(None, use_errno=True), (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0)
    libc.capget(header, held := (ctypes.c_uint32 * 6)())
    kept = [c for c in (CAP_DAC_READ_SEARCH, CAP_DAC_OVERRIDE) if may_search and held[0] >> c & 1]
    with suppress(OSError):  # a rootless container may have no second user, and its root is none
        for path in *folder.rglob("*"), folder:
            os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
        libc.prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0)
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    bits = sum(1 << capability for capability in kept[:1])
    if libc.capset(header, (ctypes.c_uint32 * 6)(bits, bits, bits)):
        raise OSError(ctypes.get_errno(), "root's capabilities could not be given up")
    for capability in kept[:1]:  # for the programs that it starts
        libc.prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0)


def _restrict_files(folder: Path, readable: Sequence[Path], hidden: list[Path]) -> None:
    # The rule for a folder in /proc lasts only while something holds that folder open.
    os.open(own := Path("/proc", str(os.getpid())), os.O_PATH)
    with landlockpy.Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in *readable, own:
            if path.is_dir():
                rules.allow_path(path, AccessFS.READ_DIR)
            for part in without(path, hidden):
                rules.allow_path(part, READ)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        rules.allow_path(folder, rules.handled_fs & ~DEVICES)
        rules.restrict()


def _restrict_calls(abi: int) -> None:
    """The first rule that fits a call decides. A call that is newer than the table is refused."""
    calls = seccompy.Filter(seccompy.Action.ERRNO | errno.ENOSYS)
    known = syscalls.X86_64_SYSCALLS if syscalls.arch() == "x86_64" else syscalls.AARCH64_SYSCALLS

    def only(name: str, place: int, *values: int) -> None:
        for value in values:
            calls.allow(name, args=[_is(place, value)])
        calls.errno(name, errno.EPERM)

    def never(name: str, place: int, *values: int, mask: int = 0xFFFFFFFF) -> None:
        for value in values if name in known else ():
            calls.errno(name, errno.EPERM, args=[_is(place, value, mask)])

    # A socket may be made, as some imports do, but it can have no address at either end.
    only("socket", 0, socket.AF_UNIX, socket.AF_INET, socket.AF_INET6)
    calls.errno("sendto", errno.EPERM, args=[ArgCmp(4, CmpOp.NE, 0)])
    only("prlimit64", 0, 0)
    only("sched_setaffinity", 0, 0)
    calls.allow("setpriority", args=[_is(0, os.PRIO_PROCESS), _is(1, 0)])
    calls.errno("setpriority", errno.EPERM)
    never("fcntl", 1, F_SETOWN, F_SETOWN_EX)
    never("ioctl", 1, FIOSETOWN, SIOCSPGRP, FS_IOC_SETFLAGS)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be emptied.
    for name, place in ("open", 1), ("openat", 2):
        never(name, place, os.O_TRUNC, mask=os.O_TRUNC | os.O_ACCMODE)
    # `Path.touch` creates its file only if it fails to set that file's dates to the present.
    calls.errno("utimensat", errno.EPERM, args=[ArgCmp(1, CmpOp.NE, 0), ArgCmp(2, CmpOp.EQ, 0)])
    if abi < SIGNAL_SCOPE_ABI:
        for name in SIGNALS:
            only(name, 0, *[os.getpid()] * (name != "pidfd_send_signal"))
    results = dict.fromkeys(REFUSED, errno.EPERM) | dict.fromkeys(IGNORED, 0)
    for name in known.keys() - {"openat2"}:  # whose flags seccomp cannot see
        if name in results:
            calls.errno(name, results[name])
        else:
            calls.allow(name)
    calls.load()


def _is(place: int, value: int, mask: int = 0xFFFFFFFF) -> ArgCmp:
    """The kernel reads only the low half of an `int`, so only that half is compared."""
    return ArgCmp(place, CmpOp.MASKED_EQ, value, mask)
