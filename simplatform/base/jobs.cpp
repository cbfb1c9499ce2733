#include "simplatform/base/jobs.hpp"

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <cstring>
#include <list>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace nodetwin {

namespace {

/// [exit code, value or message], as CBOR.
std::vector<std::uint8_t> job_reply(const std::function<Json()>& work) noexcept {
  try {
    return Json::to_cbor(Json::array({ExitCode::Done, work()}));
  } catch (const Error& failure) {
    return Json::to_cbor(Json::array({failure.code(), failure.what()}));
  } catch (const std::bad_alloc&) {
    return Json::to_cbor(Json::array({ExitCode::MachineFailed, "out of memory"}));
  } catch (const std::exception& failure) {
    return Json::to_cbor(Json::array({ExitCode::MachineFailed, failure.what()}));
  }
}

/// A child process whose reply is read a block at a time, so that many can run at once.
class JobProcess {
public:
  JobProcess(std::size_t index, const std::function<Json()>& work) : index_(index) {
    std::fflush(nullptr);
    const pid_t parent = getpid();
    std::array<int, 2> ends{-1, -1};
    child_ = pipe(ends.data()) == 0 ? fork() : -1;
    if (child_ < 0)
      throw MachineError(fmt::format("cannot start a process: {}; use fewer --jobs", std::strerror(errno)));
    if (child_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != parent)
        _exit(1);
      close(ends[0]);
      const std::vector<std::uint8_t> reply = job_reply(work);
      FILE* out = fdopen(ends[1], "w");
      const bool sent = out != nullptr && std::fwrite(reply.data(), 1, reply.size(), out) == reply.size();
      _exit(std::fflush(nullptr) == 0 && sent ? 0 : 1);
    }
    close(ends[1]);
    pipe_ = ends[0];
  }
  ~JobProcess() {
    if (child_ > 0) {
      kill(child_, SIGKILL);
      wait_for_end();
    }
    close(pipe_);
  }
  JobProcess(const JobProcess&) = delete;
  JobProcess& operator=(const JobProcess&) = delete;

  std::size_t index() const { return index_; }
  int descriptor() const { return pipe_; }

  /// The result, once the child has ended.
  std::optional<JobResult> read_more() {
    std::array<char, 1U << 14U> block{};
    if (const ssize_t got = TEMP_FAILURE_RETRY(read(pipe_, block.data(), block.size())); got > 0) {
      reply_.append(block.data(), static_cast<std::size_t>(got));
      return std::nullopt;
    }
    if (const int status = wait_for_end(); status != 0 || reply_.empty())
      return JobResult{
          ExitCode::MachineFailed,
          fmt::format("its process died: {}", WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "no result")};
    const Json reply = Json::from_cbor(reply_);
    return JobResult{reply[0].get<ExitCode>(), reply[1]};
  }

private:
  int wait_for_end() {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child_, &status, 0));
    child_ = -1;
    return status;
  }

  std::size_t index_;
  pid_t child_ = -1;
  int pipe_ = -1;
  std::string reply_;
};

} // namespace

const Json& JobResult::require() const {
  switch (code) {
  case ExitCode::Done:
    return value;
  case ExitCode::BadInput:
    throw InputError(value.get<std::string>());
  case ExitCode::NotCalibrated:
    throw NotCalibratedError(value.get<std::string>());
  default:
    throw MachineError(value.get<std::string>());
  }
}

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

void run_jobs(std::size_t count, std::size_t processes, const std::function<Json(std::size_t)>& work,
              const std::function<void(std::size_t, const JobResult&)>& done) {
  std::list<JobProcess> running;
  for (std::size_t next = 0; next < count || !running.empty();) {
    for (; next < count && running.size() < processes; ++next)
      running.emplace_back(next, [&] { return work(next); });
    std::vector<pollfd> pipes;
    pipes.reserve(running.size());
    for (const JobProcess& job : running)
      pipes.push_back({job.descriptor(), POLLIN, 0});
    if (TEMP_FAILURE_RETRY(poll(pipes.data(), pipes.size(), -1)) < 0)
      throw MachineError(fmt::format("cannot wait for the simulations: {}", std::strerror(errno)));
    auto job = running.begin();
    for (const pollfd& pipe : pipes) {
      const std::optional<JobResult> result = pipe.revents != 0 ? job->read_more() : std::nullopt;
      if (result)
        done(job->index(), *result);
      job = result ? running.erase(job) : std::next(job);
    }
  }
}

std::vector<JobResult> run_jobs(std::size_t count, std::size_t processes,
                                const std::function<Json(std::size_t)>& work) {
  std::vector<JobResult> results(count);
  run_jobs(count, processes, work, [&](std::size_t index, const JobResult& result) { results[index] = result; });
  return results;
}

Json run_isolated(const std::function<Json()>& work) {
  return run_jobs(1, 1, [&](std::size_t /*index*/) { return work(); }).front().require();
}

} // namespace nodetwin
