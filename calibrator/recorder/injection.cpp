// CUDA's driver loads this library into a program that CUDA_INJECTION64_PATH names it to.
#include "calibrator/machine/library.hpp"
#include "calibrator/recorder/spool_writer.hpp"

#include <fcntl.h>
#include <semaphore.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

namespace nodetwin {

namespace {

/// CUPTI hands a buffer over only once all its records are complete, so a small one loses less in a crash.
constexpr std::size_t buffer_bytes = std::size_t{1} << 20U;
constexpr std::array<int, 8> fatal_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGINT, SIGTERM, SIGHUP};

/// Waits for a post, for at most so many seconds.
bool await(sem_t& posted, int seconds) {
  timespec until{};
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += seconds;
  return TEMP_FAILURE_RETRY(sem_timedwait(&posted, &until)) == 0;
}

std::uint32_t first_number(std::initializer_list<const char*> variables) {
  for (const char* variable : variables)
    if (const char* value = std::getenv(variable))
      return static_cast<std::uint32_t>(std::strtoul(value, nullptr, 10));
  return spool::none;
}

/// It is never destroyed: CUPTI calls it until the process has gone.
class Recorder {
public:
  static void start(const char* cupti, const std::string& folder) {
    const int file = open((folder + "/" + std::to_string(getpid())).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                          S_IRUSR | S_IWUSR);
    instance_ = new Recorder(Library(cupti), file);
    instance_->enable();
  }

private:
  Recorder(Library cupti, int file)
      : cupti_(std::move(cupti)), writer_(file, NODETWIN_FIND(cupti_, cuptiGetCallbackName)) {
    sem_init(&dying_, 0, 0);
    sem_init(&saved_, 0, 0);
    writer_.add({.kind = spool::Kind::Rank,
                 .device = first_number({"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}),
                 .count = first_number({"WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_NTASKS"})});
  }

  void enable() {
    check(NODETWIN_FIND(cupti_, cuptiSetThreadIdType)(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM));
    check(NODETWIN_FIND(cupti_, cuptiActivityRegisterCallbacks)(lend_buffer, take_buffer));
    for (const CUpti_ActivityKind kind :
         {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_STREAM,
          CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
          CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
          CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_CUDA_EVENT})
      check(NODETWIN_FIND(cupti_, cuptiActivityEnable)(kind));
    std::atexit([] { instance_->finish(); });
    std::thread([this] { save_when_dying(); }).detach();
    for (const int number : fatal_signals)
      if (struct sigaction earlier{}; sigaction(number, nullptr, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
        std::signal(number, on_fatal_signal);
  }

  void check(CUptiResult result) {
    if (result == CUPTI_SUCCESS)
      return;
    const char* cause = "";
    NODETWIN_FIND(cupti_, cuptiGetResultString)(result, &cause);
    const std::scoped_lock lock(mutex_);
    writer_.add_failure(cause);
    writer_.write();
  }

  static void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
    *buffer = static_cast<std::uint8_t*>(std::malloc(buffer_bytes));
    *bytes = *buffer != nullptr ? buffer_bytes : 0;
    *most_records = 0;
  }

  static void CUPTIAPI take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                                   std::size_t used) {
    Recorder& self = *instance_;
    const std::scoped_lock lock(self.mutex_);
    for (CUpti_Activity* record = nullptr; self.next_record_(buffer, used, &record) == CUPTI_SUCCESS;)
      self.writer_.add(*record);
    if (std::size_t dropped = 0; self.count_dropped_(context, stream, &dropped) == CUPTI_SUCCESS && dropped > 0)
      self.writer_.add_failure("CUPTI dropped records");
    self.writer_.write();
    std::free(buffer);
  }

  void save_when_dying() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    TEMP_FAILURE_RETRY(sem_wait(&dying_));
    flush();
    sem_post(&saved_);
  }

  /// Only at the end: a flush while the program captures a graph can make that graph fail.
  void flush() {
    const std::scoped_lock lock(flushing_);
    if (!std::exchange(has_finished_, true))
      flush_all_(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  }

  /// A signal's handler may do next to nothing, so it has the saving thread do the work.
  static void on_fatal_signal(int number) {
    constexpr int patience_s = 3;
    if (getpid() == instance_->process_) {
      sem_post(&instance_->dying_);
      await(instance_->saved_, patience_s);
    }
    std::signal(number, SIG_DFL);
    std::raise(number);
  }

  void finish() {
    if (getpid() != process_) // A forked child has none of CUPTI's threads.
      return;
    flush();
    const std::scoped_lock lock(mutex_);
    writer_.add({.kind = spool::Kind::End});
    writer_.write();
  }

  static inline Recorder* instance_ = nullptr;
  Library cupti_;
  decltype(&cuptiActivityGetNextRecord) next_record_ = NODETWIN_FIND(cupti_, cuptiActivityGetNextRecord);
  decltype(&cuptiActivityGetNumDroppedRecords) count_dropped_ =
      NODETWIN_FIND(cupti_, cuptiActivityGetNumDroppedRecords);
  decltype(&cuptiActivityFlushAll) flush_all_ = NODETWIN_FIND(cupti_, cuptiActivityFlushAll);
  pid_t process_ = getpid();
  std::mutex mutex_; ///< Of the writer.
  SpoolWriter writer_;
  std::mutex flushing_;
  bool has_finished_ = false;
  sem_t dying_{};
  sem_t saved_{};
};

} // namespace

} // namespace nodetwin

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  const char* cupti = std::getenv(nodetwin::spool::cupti_variable);
  const char* folder = std::getenv(nodetwin::spool::folder_variable);
  try {
    if (cupti != nullptr && folder != nullptr)
      nodetwin::Recorder::start(cupti, folder);
  } catch (const nodetwin::Error& failure) {
    std::fprintf(stderr, "nodetwin-calibrate record: %s\n", failure.what());
  }
  return 1;
}
