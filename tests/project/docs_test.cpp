#include "tests/support/support.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(docs_test)

std::vector<fs::path> pages() {
  std::vector<fs::path> found{source_dir() / "README.md"};
  for (const fs::directory_entry& entry : fs::directory_iterator(source_dir() / "docs"))
    if (entry.path().extension() == ".md")
      found.push_back(entry.path());
  return found;
}

/// The text between each `open` and the next `close`.
std::vector<std::string> enclosed(const std::string& text, const std::string& open, const std::string& close) {
  std::vector<std::string> pieces;
  for (std::size_t at = text.find(open); at != std::string::npos; at = text.find(open, at + 1))
    pieces.push_back(text.substr(at + open.size(), text.find(close, at + open.size()) - at - open.size()));
  return pieces;
}

BOOST_AUTO_TEST_CASE(every_shell_block_runs) {
  std::size_t blocks = 0;
  for (const fs::path& page : pages()) {
    const Scratch folder;
    fs::create_directory_symlink(source_dir() / "examples", folder / "examples");
    for (const std::string& block : enclosed(read_text(page).content, "```sh\n", "```")) {
      const Outcome outcome = shell(fmt::format("set -e\ncd '{}'\n{}", folder.path().string(), block));
      BOOST_TEST(outcome.code == 0, page.filename() << ":\n" << block << outcome.err);
      ++blocks;
    }
  }
  BOOST_TEST(blocks > 10U);
}

BOOST_AUTO_TEST_CASE(every_link_leads_to_a_file) {
  for (const fs::path& page : pages())
    for (const std::string& link : enclosed(read_text(page).content, "](", ")"))
      BOOST_TEST((link.starts_with("http") || fs::exists(page.parent_path() / link.substr(0, link.find('#')))),
                 page << ": " << link);
}

BOOST_AUTO_TEST_CASE(every_command_has_help_with_an_example) {
  for (const std::string command : {"show", "check", "validate", "transfer", "pingpong", "replay", "learn", "import",
                                    "export", "diff", "sweep", "compose", "collective"}) {
    const std::string help = shell("nodetwin " + command + " --help").out;
    BOOST_TEST((contains(help, "Example:") && contains(help, "--json")), command);
  }
}

BOOST_AUTO_TEST_SUITE_END()
