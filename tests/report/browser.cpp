#include "tests/report/browser.hpp"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace nodetwin::testing {

Browser::Browser() {
  std::array<int, 2> ends{-1, -1};
  BOOST_TEST_REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  const std::string command = "exec chromium --headless --disable-gpu --disable-quic --no-first-run "
                              "--disable-background-networking --disable-component-update --disable-sync "
                              "--remote-debugging-pipe --window-size=1400,1000 --user-data-dir='" +
                              profile_ / "profile" + (geteuid() == 0 ? "' --no-sandbox" : "'") + " about:blank >'" +
                              profile_ / "log" + "' 2>&1";
  process_ = fork();
  BOOST_TEST_REQUIRE(process_ >= 0);
  if (process_ == 0) {
    // Chromium reads commands from descriptor 3 and answers on 4.
    const int end = fcntl(ends[1], F_DUPFD_CLOEXEC, 10);
    dup2(end, 3);
    dup2(end, 4);
    execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  close(ends[1]);
  socket_ = ends[0];
  const timeval patience{120, 0};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

  const Json tab = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  session_ = call("Target.attachToTarget", {{"targetId", tab}, {"flatten", true}})["sessionId"];
  for (const std::string domain : {"Page", "Runtime", "Log", "Network"})
    call(domain + ".enable");
}

Browser::~Browser() {
  close(socket_);
  kill(process_, SIGTERM);
  waitpid(process_, nullptr, 0);
}

Json Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 1U << 16U> block{};
    const ssize_t got = read(socket_, block.data(), block.size());
    if (got <= 0)
      throw MachineError("Chromium does not answer: " + read_text(profile_ / "log").content);
    unread_.append(block.data(), static_cast<std::size_t>(got));
  }
  Json message = Json::parse(unread_.c_str());
  unread_.erase(0, unread_.find('\0') + 1);

  const std::string event = message.value("method", "");
  loaded_ = loaded_ || event == "Page.loadEventFired";
  const std::string url = event == "Network.requestWillBeSent" ? message["params"]["request"].value("url", "") : url_;
  if ((url != url_ && !url.starts_with("data:")) || event == "Runtime.exceptionThrown" ||
      event == "Runtime.consoleAPICalled" || event == "Log.entryAdded" || event == "Page.javascriptDialogOpening")
    problems_.push_back(message.dump());
  return message;
}

Json Browser::call(const std::string& method, const Json& parameters) {
  Json request{{"id", ++calls_}, {"method", method}, {"params", parameters}};
  if (!session_.empty())
    request["sessionId"] = session_;
  const std::string text = request.dump() + '\0';
  send(socket_, text.data(), text.size(), MSG_NOSIGNAL);
  Json answer;
  do
    answer = receive();
  while (answer.value("id", 0) != calls_);
  BOOST_TEST_REQUIRE(answer.contains("result"), method << ": " << answer.dump());
  return answer["result"];
}

void Browser::open(const std::string& file) {
  url_ = "file://" + file;
  evaluate("0");
  loaded_ = false;
  call("Page.navigate", {{"url", url_}});
  while (!loaded_)
    receive();
}

Json Browser::evaluate(const std::string& expression) {
  Json answer =
      call("Runtime.evaluate", {{"expression", "new Promise(requestAnimationFrame).then(() => (" + expression + "))"},
                                {"awaitPromise", true},
                                {"returnByValue", true}});
  BOOST_TEST_REQUIRE(!answer.contains("exceptionDetails"), expression << ": " << answer.dump());
  return answer["result"]["value"];
}

std::string Browser::text(const std::string& selector) {
  return evaluate("(node => node.hidden ? '' : node.innerText)(document.querySelector(" + Json(selector).dump() + "))");
}

Browser::Point Browser::middle(const std::string& selector) {
  const std::string node = "document.querySelector(" + Json(selector).dump() + ")";
  const Json box = evaluate(node + ".scrollIntoView({block: 'center'}), " + node + ".getBoundingClientRect().toJSON()");
  return {box["x"].get<double>() + box["width"].get<double>() / 2,
          box["y"].get<double>() + box["height"].get<double>() / 2};
}

void Browser::mouse(const char* type, Point at, Json parameters) {
  parameters.update({{"type", type}, {"x", at.x}, {"y", at.y}});
  call("Input.dispatchMouseEvent", parameters);
}

void Browser::hover(Point at) {
  mouse("mouseMoved", at, Json::object());
}

void Browser::drag(Point from, Point to) {
  hover(from);
  mouse("mousePressed", from, {{"button", "left"}, {"clickCount", 1}});
  mouse("mouseMoved", to, {{"button", "left"}});
  mouse("mouseReleased", to, {{"button", "left"}, {"clickCount", 1}});
}

void Browser::wheel(Point at, double pixels) {
  mouse("mouseWheel", at, {{"deltaX", 0}, {"deltaY", pixels}});
}

} // namespace nodetwin::testing
