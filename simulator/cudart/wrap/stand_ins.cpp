// Stands in for some of the C library's functions. They are defined here, and not wrapped by the
// linker, so that other libraries' calls come here too. A program may have its own function of one
// of these names.

#include <aio.h>
#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <atomic>
#include <bit>
#include <climits>
#include <csignal>
#include <cstdio>

#include "cudart/wrap/wrap.hpp"
#include "host/system_calls.hpp"
#include "host/threads.hpp"

namespace atomlab::sim {
namespace {

// Takes no lock, since a signal handler may call it, and a lock may make a system call.
template <auto own>
decltype(own) next_of(const char* name) {
  static std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<decltype(own)>(next.load());
}

std::array<iovec, 1> bytes_at(void* data, std::size_t size) { return {iovec{data, size}}; }
std::span<const iovec> parts_at(const iovec* parts, long count) {
  return {parts,
          static_cast<std::size_t>(parts != nullptr && count > 0 && count <= IOV_MAX ? count : 0)};
}
std::span<const iovec> parts_of(const msghdr* message) {
  return message != nullptr ? parts_at(message->msg_iov, message->msg_iovlen)
                            : parts_at(nullptr, 0);
}

// A fault that its thread has blocked would end the program.
const sigset_t* without_faults(int how, const sigset_t* signals, sigset_t& room) {
  if (signals == nullptr || how == SIG_UNBLOCK) return signals;
  room = *signals;
  sigdelset(&room, SIGSEGV);
  sigdelset(&room, SIGTRAP);
  return &room;
}

}  // namespace

// The real dlopen searches the folders of the object that it returns to, so this ends in a jump.
[[gnu::weak, gnu::visibility("default")]] void* watched_dlopen(const char* file,
                                                               int flags) asm("dlopen");
#ifndef __clang__
[[gnu::optimize("O2")]]
#endif
void* watched_dlopen(const char* file, int flags) {
  note_opening(file, __builtin_return_address(0));
  return reinterpret_cast<decltype(&watched_dlopen)>(dlsym(RTLD_NEXT, "dlopen"))(file, flags);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ATOMLAB_NEXT(name) next_of<&watched_##name>(#name)
#define ATOMLAB_STAND_IN(Result, name, parameters)                                       \
  [[gnu::weak, gnu::visibility("default")]] Result watched_##name parameters asm(#name); \
  Result watched_##name parameters
#define ATOMLAB_MOVES(Result, name, writes, unit, buffers, parameters, arguments)           \
  ATOMLAB_STAND_IN(Result, name, parameters) {                                              \
    return on_buffers(buffers, {[&] { return ATOMLAB_NEXT(name) arguments; }, unit, writes, \
                                __builtin_return_address(0)});                              \
  }
// The arguments after a buffer are numbers or pointers. They travel in registers, so passing on
// more of them than a function has does no harm.
#define ATOMLAB_ON_BYTES(name, writes)                                            \
  ATOMLAB_MOVES(ssize_t, name, writes, 1, bytes_at(data, size),                   \
                (int file, void* data, std::size_t size, Word a, Word b, Word c), \
                (file, data, size, a, b, c))
#define ATOMLAB_ON_PARTS(name, writes)                                     \
  ATOMLAB_MOVES(ssize_t, name, writes, 1, parts_at(parts, count),          \
                (int file, const iovec* parts, int count, Word a, Word b), \
                (file, parts, count, a, b))
#define ATOMLAB_ON_MESSAGE(name, writes)                     \
  ATOMLAB_MOVES(ssize_t, name, writes, 1, parts_of(message), \
                (int file, msghdr* message, int flags), (file, message, flags))
#define ATOMLAB_ON_STREAM(name, writes)                                        \
  ATOMLAB_MOVES(std::size_t, name, writes, unit, bytes_at(data, unit* count),  \
                (void* data, std::size_t unit, std::size_t count, FILE* file), \
                (data, unit, count, file))
#define ATOMLAB_ON_CHECKED_STREAM(name)                                                          \
  ATOMLAB_MOVES(std::size_t, name, true, unit, bytes_at(data, unit* count),                      \
                (void* data, std::size_t room, std::size_t unit, std::size_t count, FILE* file), \
                (data, room, unit, count, file))
// The arguments are called a to g. Those that are named may point to something that the call fills.
#define ATOMLAB_FILLS(name, ...)                                                           \
  ATOMLAB_STAND_IN(long, name, (Word a, Word b, Word c, Word d, Word e, Word f, Word g)) { \
    for (const Word argument : {__VA_ARGS__}) give_up_memory_at(argument);                 \
    return ATOMLAB_NEXT(name)(a, b, c, d, e, f, g);                                        \
  }
#define ATOMLAB_ON_REQUEST(name)                              \
  ATOMLAB_STAND_IN(int, name, (aiocb * request)) {            \
    give_up_memory_at(std::bit_cast<Word>(request->aio_buf)); \
    return ATOMLAB_NEXT(name)(request);                       \
  }
#define ATOMLAB_SLEEPS(name)                                      \
  ATOMLAB_STAND_IN(int, name, (Word a, Word b, Word c, Word d)) { \
    note_sleep();                                                 \
    return ATOMLAB_NEXT(name)(a, b, c, d);                        \
  }
#define ATOMLAB_MASKS(name)                                                            \
  ATOMLAB_STAND_IN(int, name, (int how, const sigset_t* signals, sigset_t* earlier)) { \
    sigset_t room;                                                                     \
    return ATOMLAB_NEXT(name)(how, without_faults(how, signals, room), earlier);       \
  }
#define ATOMLAB_SETS_HANDLER(name)                                           \
  ATOMLAB_STAND_IN(Word, name, (int signal, Word handler, Word earlier)) {   \
    const Word result = ATOMLAB_NEXT(name)(signal, handler, earlier);        \
    if (signal == SIGSEGV || signal == SIGTRAP) keep_catching_host_faults(); \
    return result;                                                           \
  }

// clang-format off
ATOMLAB_ON_BYTES(read, true)              ATOMLAB_ON_BYTES(write, false)
ATOMLAB_ON_BYTES(pread, true)             ATOMLAB_ON_BYTES(pwrite, false)
ATOMLAB_ON_BYTES(pread64, true)           ATOMLAB_ON_BYTES(pwrite64, false)
ATOMLAB_ON_BYTES(recv, true)              ATOMLAB_ON_BYTES(send, false)
ATOMLAB_ON_BYTES(recvfrom, true)          ATOMLAB_ON_BYTES(sendto, false)
ATOMLAB_ON_PARTS(readv, true)             ATOMLAB_ON_PARTS(writev, false)
ATOMLAB_ON_PARTS(preadv, true)            ATOMLAB_ON_PARTS(pwritev, false)
ATOMLAB_ON_PARTS(preadv64, true)          ATOMLAB_ON_PARTS(pwritev64, false)
ATOMLAB_ON_PARTS(preadv2, true)           ATOMLAB_ON_PARTS(preadv64v2, true)
ATOMLAB_ON_MESSAGE(recvmsg, true)         ATOMLAB_ON_MESSAGE(sendmsg, false)
ATOMLAB_ON_STREAM(fread, true)            ATOMLAB_ON_STREAM(fwrite, false)
ATOMLAB_ON_STREAM(fread_unlocked, true)   ATOMLAB_ON_STREAM(fwrite_unlocked, false)
ATOMLAB_ON_CHECKED_STREAM(__fread_chk)    ATOMLAB_ON_CHECKED_STREAM(__fread_unlocked_chk)
ATOMLAB_ON_BYTES(__read_chk, true)        ATOMLAB_ON_BYTES(__recv_chk, true)
ATOMLAB_ON_BYTES(__pread_chk, true)       ATOMLAB_ON_BYTES(__pread64_chk, true)
ATOMLAB_MOVES(ssize_t, getrandom, true, 1, bytes_at(data, size),
              (void* data, std::size_t size, unsigned flags), (data, size, flags))

ATOMLAB_FILLS(syscall, b, c, d)           ATOMLAB_FILLS(ioctl, c)
ATOMLAB_FILLS(getentropy, a)              ATOMLAB_FILLS(arc4random_buf, a)
ATOMLAB_FILLS(getcwd, a)                  ATOMLAB_FILLS(setvbuf, b)
ATOMLAB_FILLS(readlink, b)                ATOMLAB_FILLS(readlinkat, c)
ATOMLAB_FILLS(statx, e)                   ATOMLAB_FILLS(getdents64, b)
ATOMLAB_FILLS(statfs, b)                  ATOMLAB_FILLS(fstatfs, b)
ATOMLAB_FILLS(statfs64, b)                ATOMLAB_FILLS(fstatfs64, b)
ATOMLAB_FILLS(times, a)                   ATOMLAB_FILLS(getrusage, b)
// Not getrlimit: ASan calls it while it starts, when code that it has instrumented cannot run yet.
ATOMLAB_FILLS(uname, a)                   ATOMLAB_FILLS(sysinfo, a)
ATOMLAB_FILLS(sched_getaffinity, c)       ATOMLAB_FILLS(socketpair, d)
ATOMLAB_FILLS(pipe, a)                    ATOMLAB_FILLS(pipe2, a)
ATOMLAB_FILLS(wait, a)                    ATOMLAB_FILLS(waitpid, b)
ATOMLAB_FILLS(wait4, b, d)                ATOMLAB_FILLS(waitid, c)
ATOMLAB_FILLS(poll, a)                    ATOMLAB_FILLS(ppoll, a)
ATOMLAB_FILLS(select, b, c, d)            ATOMLAB_FILLS(pselect, b, c, d)
ATOMLAB_FILLS(epoll_wait, b)              ATOMLAB_FILLS(getsockopt, d, e)
ATOMLAB_FILLS(accept, b, c)               ATOMLAB_FILLS(accept4, b, c)
ATOMLAB_FILLS(getsockname, b, c)          ATOMLAB_FILLS(getpeername, b, c)
#if __GLIBC_PREREQ(2, 33)  // an older one does not export these
ATOMLAB_FILLS(stat, b)                    ATOMLAB_FILLS(stat64, b)
ATOMLAB_FILLS(fstat, b)                   ATOMLAB_FILLS(fstat64, b)
ATOMLAB_FILLS(lstat, b)                   ATOMLAB_FILLS(lstat64, b)
ATOMLAB_FILLS(fstatat, c)                 ATOMLAB_FILLS(fstatat64, c)
#endif
ATOMLAB_ON_REQUEST(aio_read)              ATOMLAB_ON_REQUEST(aio_read64)

ATOMLAB_SLEEPS(sleep)                     ATOMLAB_SLEEPS(usleep)
ATOMLAB_SLEEPS(nanosleep)                 ATOMLAB_SLEEPS(clock_nanosleep)
ATOMLAB_MASKS(sigprocmask)                ATOMLAB_MASKS(pthread_sigmask)
ATOMLAB_SETS_HANDLER(signal)              ATOMLAB_SETS_HANDLER(sigaction)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace atomlab::sim
