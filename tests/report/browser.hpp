#pragma once

#include "tests/support/support.hpp"

#include <sys/types.h>

namespace nodetwin::testing {

/// Headless Chromium with one tab, driven through its DevTools pipe.
class Browser {
public:
  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  void open(const std::string& file);
  /// The value of a JavaScript expression, once the page has drawn.
  Json evaluate(const std::string& expression);
  /// An element's visible text; empty if it is hidden.
  std::string text(const std::string& selector);

  struct Point {
    double x = 0;
    double y = 0;
  };
  /// Scrolls an element into view, and gives its middle.
  Point middle(const std::string& selector);
  /// Real input events, as from a mouse.
  void hover(Point at);
  void drag(Point from, Point to);
  void click(Point at) { drag(at, at); }
  void wheel(Point at, double pixels);

  /// Console messages, exceptions, dialogs, and requests for anything but the opened page.
  const std::vector<std::string>& problems() const { return problems_; }

private:
  Json call(const std::string& method, const Json& parameters = Json::object());
  Json receive();
  void mouse(const char* type, Point at, Json parameters);

  Scratch profile_;
  pid_t process_ = -1;
  int socket_ = -1;
  std::string unread_;
  std::string session_;
  std::string url_;
  int calls_ = 0;
  bool loaded_ = false;
  std::vector<std::string> problems_;
};

} // namespace nodetwin::testing
