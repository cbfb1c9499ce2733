#include "simplatform/base/isolated.hpp"

#include "simplatform/base/error.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

namespace nodetwin {

namespace {

[[noreturn]] void work_and_exit(const std::function<std::string()>& work, int pipe) {
  ExitCode code = ExitCode::MachineFailed;
  std::string reply;
  try {
    reply = work();
    code = ExitCode::Done;
  } catch (const Error& failure) {
    code = failure.code();
    reply = failure.what();
  } catch (const std::bad_alloc&) {
    reply = "out of memory";
  } catch (const std::exception& failure) {
    reply = failure.what();
  } catch (...) {
    reply = "unknown failure";
  }
  reply.push_back(static_cast<char>(code));
  FILE* out = fdopen(pipe, "w");
  const bool sent =
      out != nullptr && std::fwrite(reply.data(), 1, reply.size(), out) == reply.size() && std::fclose(out) == 0;
  std::fflush(nullptr);
  _exit(sent ? 0 : 1);
}

} // namespace

std::string run_isolated(const std::function<std::string()>& work) {
  std::fflush(nullptr);
  std::array<int, 2> ends{-1, -1};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0)
    throw MachineError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    close(ends[0]);
    work_and_exit(work, ends[1]);
  }
  close(ends[1]);
  std::string reply;
  std::array<char, 1U << 16U> block{};
  while (const ssize_t got = TEMP_FAILURE_RETRY(read(ends[0], block.data(), block.size()))) {
    if (got < 0)
      break;
    reply.append(block.data(), static_cast<std::size_t>(got));
  }
  close(ends[0]);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (status != 0 || reply.empty())
    throw MachineError(fmt::format("the simulation's process died: {}",
                                   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no result"));
  const auto code = static_cast<ExitCode>(reply.back());
  reply.pop_back();
  switch (code) {
  case ExitCode::Done:
    return reply;
  case ExitCode::BadInput:
    throw InputError(reply);
  case ExitCode::NotCalibrated:
    throw NotCalibratedError(reply);
  default:
    throw Error(code, reply);
  }
}

} // namespace nodetwin
