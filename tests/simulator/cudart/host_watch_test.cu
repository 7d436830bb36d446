// The host's own accesses to managed memory: those that race with pending work, and those that set
// it.

#include <fcntl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <random>
#include <thread>
#include <vector>

#include "simulator/cudart/simulated.hpp"

namespace atomlab::test {
namespace {

__global__ void fill(char* bytes) { bytes[threadIdx.x] = 1; }
__global__ void look(const char* bytes, char* out) { *out = *bytes; }

class HostWatch : public Simulated {
 protected:
  static constexpr std::size_t size = 3 * 4096;
  HostWatch() {
    cudaMallocManaged(&memory, size);
    std::memset(memory, 0, size);
  }
  ~HostWatch() override { cudaFree(memory); }
  void SetUp() override {
    Simulated::SetUp();
#ifndef __x86_64__
    GTEST_SKIP() << "the host is watched only on x86-64";
#endif
  }

  template <class T>
  void touch(std::size_t offset, bool writes) {
    volatile T* const cell = reinterpret_cast<T*>(memory + offset);
    if (writes) *cell = 0;
    if (!writes) sum += *cell;
  }

  const Causes none, too_early{sim::Cause::host_before_wait};
  char* memory = nullptr;
  double sum = 0;
};

// The C library reads and writes whole vectors, with or without masks.
TEST_F(HostWatch, BlamesTheCLibraryForTheBytesThatItWasAskedFor) {
  const auto causes_if_a_kernel_writes = [&](unsigned byte, const auto& call) {
    fill<<<1, 1>>>(memory + byte);
    call();
    return take_causes();
  };
  char* volatile text = memory;  // so that the compiler calls the library
  for (const std::size_t length : {3, 16, 40, 170, 700}) {
    const volatile std::size_t bytes = length;
    for (const unsigned gap : {1, 8, 30}) {
      std::memset(memory, 0, 1024);
      const auto set = [&] { std::memset(text, 'a', bytes); };
      const auto measure = [&] { sum += std::strlen(text); };
      EXPECT_EQ(causes_if_a_kernel_writes(length - 1, set), too_early) << length;
      EXPECT_EQ(causes_if_a_kernel_writes(length, set), none) << length;
      memory[length] = 0;
      EXPECT_EQ(causes_if_a_kernel_writes(length - 1, measure), too_early) << length;
      EXPECT_EQ(causes_if_a_kernel_writes(length + gap, measure), none) << length;
    }
  }
}

TEST_F(HostWatch, IsExactToTheByte) {
  for (int seed = 0; seed < 300; ++seed) {
    std::mt19937 next(seed);
    const unsigned from = 4080 + next() % 24, count = 1 + next() % 9;
    const unsigned width = 1 << next() % 4, at = (4080 + next() % 32) / width * width;
    const bool writes = next() % 2 == 0;
    fill<<<1, count>>>(memory + from);
    if (width == 1) touch<char>(at, writes);
    if (width == 2) touch<short>(at, writes);
    if (width == 4) seed % 2 == 0 ? touch<int>(at, writes) : touch<float>(at, writes);
    if (width == 8) seed % 2 == 0 ? touch<long>(at, writes) : touch<double>(at, writes);
    ASSERT_EQ(take_causes(), at < from + count && from < at + width ? too_early : none)
        << "seed " << seed;
  }
}

TEST_F(HostWatch, BothMayReadAndAWaitEndsIt) {
  look<<<1, 1>>>(memory, memory + 1);
  touch<char>(0, false);
  EXPECT_EQ(take_causes(), none);
  look<<<1, 1>>>(memory, memory + 1);
  touch<char>(0, true);
  EXPECT_EQ(take_causes(), too_early);
  look<<<1, 1>>>(memory, memory + 1);
  cudaStreamSynchronize(nullptr);
  touch<short>(0, true);
  EXPECT_EQ(take_causes(), none);
}

TEST_F(HostWatch, SeesLibraryCopies) {
  std::vector<char> copy(size);
  char* volatile target = copy.data();  // or the compiler drops a copy that nothing reads
  for (const std::size_t bytes : {5000, 5001}) {
    fill<<<1, 1>>>(memory + 5000);
    std::memcpy(target, memory, bytes);
    EXPECT_EQ(take_causes(), bytes == 5000 ? none : too_early);
  }
}

TEST_F(HostWatch, SystemCallsStillWorkAndAreChecked) {
  const int zeros = open("/dev/zero", O_RDONLY);
  for (const ssize_t bytes : {100, 101}) {
    fill<<<1, 1>>>(memory + 100);
    EXPECT_EQ(read(zeros, memory, bytes), bytes);
    EXPECT_EQ(take_causes(), bytes == 100 ? none : too_early);
  }
  close(zeros);
}

TEST_F(HostWatch, AStoreIsStillFoundAfterAMillionAccessesBesideIt) {
  for (const bool oversteps : {false, true}) {
    fill<<<1, 1>>>(memory + 100);
    for (int n = 0; n < 1'000'000; ++n) touch<int>(n % 25 * 4, n % 2 == 0);
    if (oversteps) touch<char>(100, true);
    EXPECT_EQ(take_causes(), oversteps ? too_early : none);
  }
}

TEST_F(HostWatch, AWaitForOneStreamOpensOnlyItsBytes) {
  std::vector<cudaStream_t> streams(100);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (const std::size_t touched : {50, 51}) {
    for (std::size_t n = 0; n < streams.size(); ++n) fill<<<1, 1, 0, streams[n]>>>(memory + n);
    cudaStreamSynchronize(streams[50]);
    touch<char>(touched, false);
    EXPECT_EQ(take_causes(), touched == 50 ? none : too_early);
  }
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
}

TEST_F(HostWatch, AHostFunctionVouchesOnlyForTheWorkBeforeIt) {
  cudaStream_t stream = nullptr, other = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamCreate(&other);
  for (const std::size_t touched : {0, 1, 2}) {
    std::promise<void> signal;
    fill<<<1, 1, 0, other>>>(memory + 1);
    fill<<<1, 1, 0, stream>>>(memory);
    cudaLaunchHostFunc(
        stream, [](void* own) { static_cast<std::promise<void>*>(own)->set_value(); }, &signal);
    fill<<<1, 1, 0, stream>>>(memory + 2);
    signal.get_future().wait();
    touch<char>(touched, false);
    EXPECT_EQ(take_causes(), touched == 0 ? none : too_early);
  }
  for (cudaStream_t on : {stream, other}) {
    fill<<<1, 1, 0, stream>>>(memory);
    cudaLaunchHostFunc(on, [](void* byte) { *static_cast<char*>(byte) = 2; }, memory);
    EXPECT_EQ(take_causes(), on == stream ? none : too_early);
  }
  cudaStreamDestroy(stream);
  cudaStreamDestroy(other);
}

// An unset byte decides a branch.
__global__ void inspect(const volatile char* bytes, int count) {
  for (int n = 0; n < count; ++n) {
    if (bytes[n] == 77) __nanosleep(1);
  }
}

class HostWrites : public HostWatch {
 protected:
  static constexpr char fresh = '\xA5';  // what new memory holds

  void SetUp() override {
    HostWatch::SetUp();
    // Stores are followed only while there is one thread, and an earlier test's may be ending.
    const auto is_alone = [] { return std::filesystem::hard_link_count("/proc/self/task") == 3; };
    for (int n = 0; n < 1000 && !IsSkipped() && !is_alone(); ++n) usleep(1000);
    if (!is_alone()) GTEST_SKIP() << "the process has other threads, such as a driver's";
  }
  void renew(std::size_t bytes) {
    cudaFree(memory);
    cudaMallocManaged(&memory, bytes);
  }
  bool is_set(std::size_t offset, int count = 1) {
    inspect<<<1, 1>>>(memory + offset, count);
    const Causes causes = take_causes();
    EXPECT_TRUE(causes.empty() || causes == Causes{sim::Cause::unset_global_memory});
    return causes.empty();
  }
  template <class T>
  void store_fresh_bytes(std::size_t offset) {
    T value;
    std::memset(&value, fresh, sizeof value);
    *reinterpret_cast<volatile T*>(memory + offset) = value;
  }
};

TEST_F(HostWrites, AreKnownToTheByteWhateverTheirValues) {
  renew(64);
  store_fresh_bytes<char>(1);
  store_fresh_bytes<short>(4);
  store_fresh_bytes<int>(8);
  store_fresh_bytes<float>(16);
  store_fresh_bytes<long>(24);
  store_fresh_bytes<double>(40);
  std::string found;
  for (std::size_t n = 0; n < 50; ++n) found += is_set(n) ? 'x' : '.';
  EXPECT_EQ(found, ".x..xx..xxxx....xxxx....xxxxxxxx........xxxxxxxx..");
}

TEST_F(HostWrites, OfLibrariesAndOfTheRuntimeAreKnown) {
  const std::vector<char> source(size, fresh);
  for (const int bytes : {1, 7, 31, 33, 100, 4097, 9000}) {
    renew(size);
    std::memset(memory + 3, fresh, bytes);
    EXPECT_TRUE(is_set(3, bytes));
    renew(size);
    std::memcpy(memory + 3, source.data(), bytes);
    EXPECT_TRUE(is_set(3, bytes));
    EXPECT_FALSE(is_set(size - 1));
  }
  renew(64);
  cudaMemset(memory, fresh, 8);
  cudaMemGetInfo(reinterpret_cast<std::size_t*>(memory + 8),
                 reinterpret_cast<std::size_t*>(memory + 16));
  EXPECT_TRUE(is_set(0, 24));
  EXPECT_FALSE(is_set(24));
}

TEST_F(HostWrites, ALargeArrayKeepsItsUnsetHalfAndItsUnsetEnd) {
  constexpr std::size_t bytes = 4 << 20;
  renew(bytes);
  for (std::size_t n = 0; n < bytes / 2; n += 8) store_fresh_bytes<long>(n);
  EXPECT_TRUE(is_set(bytes / 2 - 5000, 5000));
  EXPECT_FALSE(is_set(bytes / 4 * 3));
  for (std::size_t n = bytes / 2; n < bytes - 8; n += 8) store_fresh_bytes<long>(n);
  EXPECT_TRUE(is_set(bytes - 5008, 5000));
  EXPECT_FALSE(is_set(bytes - 8));
}

TEST_F(HostWrites, OfThreadsThatSharePagesAndBlockSignalsAreKnown) {
  constexpr std::size_t threads = 4;
  renew(size);
  std::array<std::thread, threads> writers;
  for (std::size_t first = 0; first < threads; ++first) {
    writers[first] = std::thread([first, this] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      for (std::size_t n = first; n < size; n += threads) store_fresh_bytes<char>(n);
    });
  }
  for (std::thread& writer : writers) writer.join();
  EXPECT_TRUE(is_set(0, size));
}

TEST_F(HostWrites, AreNoneOfTheProgramsOwnFaults) {
  renew(64);
  std::signal(SIGSEGV, [](int) { std::abort(); });
  store_fresh_bytes<int>(0);
  std::signal(SIGSEGV, SIG_DFL);
  EXPECT_TRUE(is_set(0, 4));
}

TEST_F(HostWrites, OfTheSystemSucceedAndAreKnown) {
  constexpr int bytes = 9000;  // too many for a stream's own buffer
  const std::vector<char> source(bytes, fresh);
  const int zeros = open("/dev/zero", O_RDONLY);
  FILE* const file = fdopen(zeros, "r");
  std::array<int, 2> sockets{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()), 0);
  const auto sent = [&] {
    EXPECT_EQ(write(sockets[1], source.data(), bytes), bytes);
    return sockets[0];
  };
  std::array<iovec, 2> parts{};
  msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  const std::vector<std::function<ssize_t()>> calls{
      [&] { return read(sent(), memory, size); },
      [&] { return pread(zeros, memory, bytes, 0); },
      [&] { return readv(sent(), parts.data(), parts.size()); },
      [&] { return preadv(zeros, parts.data(), parts.size(), 0); },
      [&] { return recv(sent(), memory, bytes, MSG_WAITALL); },
      [&] { return recvfrom(sent(), memory, bytes, MSG_WAITALL, nullptr, nullptr); },
      [&] { return recvmsg(sent(), &message, MSG_WAITALL); },
      [&] { return fread(memory, 1, bytes, file); },
      [&] { return std::ifstream("/dev/zero").read(memory, bytes).gcount(); },
      [&] { return getrandom(memory, bytes, 0); }};
  for (std::size_t n = 0; n < calls.size(); ++n) {
    SCOPED_TRACE(n);
    renew(size);
    parts = {{{memory, 10}, {memory + 10, bytes - 10}}};
    EXPECT_EQ(calls[n](), bytes);
    EXPECT_TRUE(is_set(0, bytes));
    EXPECT_FALSE(is_set(bytes));
  }
  renew(size);
  EXPECT_EQ(syscall(SYS_read, zeros, memory, bytes), bytes);
  EXPECT_TRUE(is_set(0, bytes));
  std::fclose(file);
  for (const int end : sockets) close(end);
}

TEST_F(HostWrites, OfAStructThatTheSystemFillsSucceedAndAreKnown) {
  const int zeros = open("/dev/zero", O_RDONLY);
  const std::vector<std::function<long(void*)>> calls{
      [](void* to) { return stat(".", static_cast<struct stat*>(to)); },
      [&](void* to) { return fstat(zeros, static_cast<struct stat*>(to)); },
      [](void* to) { return fstatat(AT_FDCWD, ".", static_cast<struct stat*>(to), 0); },
      [](void* to) { return statfs(".", static_cast<struct statfs*>(to)); },
      [](void* to) { return getrusage(RUSAGE_SELF, static_cast<rusage*>(to)); },
      [](void* to) { return times(static_cast<tms*>(to)); },
      [](void* to) { return uname(static_cast<utsname*>(to)); },
      [](void* to) {
        auto* const ends = static_cast<int*>(to);
        return pipe(ends) != 0 ? -1 : close(ends[0]) | close(ends[1]);
      }};
  for (std::size_t n = 0; n < calls.size(); ++n) {
    SCOPED_TRACE(n);
    renew(size);
    EXPECT_NE(calls[n](memory), -1);
    EXPECT_TRUE(is_set(0, 8));
  }
  close(zeros);
}

}  // namespace
}  // namespace atomlab::test
