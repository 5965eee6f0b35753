"""Confining this process for good, with Landlock, seccomp and resource limits. It needs no privileges."""

import errno
import fcntl
import os
import resource
import socket
import sys
import sysconfig
import termios
from functools import cache
from pathlib import Path

import pyseccomp as seccomp
from landlock import FSAccess, Ruleset

_PROJECT = ("vidence", "vidence_core", "mcp_servers", "harness_src", "graphs", "evolution")
_ALLOWED = """
    read readv pread64 write writev lseek close dup getdents64 fstat stat lstat newfstatat statx getcwd
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    getpid gettid getuid geteuid getgid getegid getrandom uname clock_gettime clock_getres gettimeofday time
    nanosleep clock_nanosleep epoll_create1 epoll_ctl epoll_wait epoll_pwait poll ppoll select pselect6
    recvfrom sendto sendmsg shutdown getsockname getpeername getsockopt
"""
_CLONE_THREAD = 0x10000
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_OPEN_FILES = 64


@cache
def readable() -> tuple[list[Path], list[Path]]:
    """Python's libraries without this project, and the folders that must be listed to find them."""
    folders = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")}
    hidden = (*_PROJECT, "site-packages", "dist-packages")
    libraries = [path for folder in folders for path in folder.iterdir() if path.name not in hidden and path.exists()]
    system = [path for pattern in ("lib/*-linux-gnu", "lib64") for path in Path("/").glob(pattern)]
    return libraries + system + list(Path(sys.base_prefix, "lib").glob("*.so*")), list(folders)


def confine(seconds: float, megabytes: int) -> None:
    """Afterwards the process can read libraries, start threads, and use the descriptors that it already has."""
    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    libraries, folders = readable()
    rules = Ruleset()
    rules.allow(*libraries, rules=FSAccess.READ_FILE)
    rules.allow(*folders, rules=FSAccess.READ_DIR)
    rules.apply()
    for limit, most in (
        (resource.RLIMIT_AS, held + megabytes * 2**20),
        (resource.RLIMIT_CPU, int(2 * seconds) + 2),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(limit, (most, most))
    calls().load()


@cache
def calls() -> seccomp.SyscallFilter:
    """Every call that is not listed fails: no socket, process, signal or change to a file."""
    allowed, is_ = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM)), seccomp.EQ
    for name in _ALLOWED.split():
        allowed.add_rule(seccomp.ALLOW, name)
    for name, flags in (("open", 1), ("openat", 2)):  # Older Landlock does not stop O_TRUNC.
        allowed.add_rule(seccomp.ALLOW, name, seccomp.Arg(flags, seccomp.MASKED_EQ, _WRITING, 0))
    allowed.add_rule(seccomp.ALLOW, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    allowed.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # Its flags cannot be read, and libc falls back to clone.
    stream = seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM)  # A datagram pair could send to any address.
    allowed.add_rule(seccomp.ALLOW, "socketpair", seccomp.Arg(0, is_, socket.AF_UNIX), stream)
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allowed.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, is_, command))
    for request in (termios.FIONBIO, termios.FIOCLEX):
        allowed.add_rule(seccomp.ALLOW, "ioctl", seccomp.Arg(1, is_, request))
    return allowed
