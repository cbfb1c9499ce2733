#include "replay/streams/readers/sqlite_file.hpp"

#include "simplatform/base/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>

namespace nodetwin {

std::int64_t SqliteFile::Row::number(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL ? -1 : sqlite3_column_int64(statement_, column);
}

std::string_view SqliteFile::Row::text(int column) const {
  const unsigned char* text = sqlite3_column_text(statement_, column);
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

SqliteFile::SqliteFile(const std::filesystem::path& file) : path_(file), database_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &opened,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  if (status != SQLITE_OK)
    throw InputError({file}, fmt::format("cannot open this database: {}", sqlite3_errstr(status)));
}

void SqliteFile::query(const std::string& sql, const std::function<void(const Row&)>& visit) const {
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  if (status == SQLITE_OK)
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW)
      visit(Row(prepared));
  if (status != SQLITE_DONE)
    throw InputError({path_}, fmt::format("this database is damaged or cut short: {}", sqlite3_errstr(status)));
}

/// A view does not count: it could compute for ever.
std::vector<std::string> SqliteFile::columns_of(const std::string& table) const {
  std::vector<std::string> names;
  query(fmt::format("SELECT info.name FROM sqlite_master AS known, pragma_table_info('{0}') AS info WHERE known.type = "
                    "'table' AND known.name = '{0}'",
                    table),
        [&](const Row& row) { names.emplace_back(row.text(0)); });
  return names;
}

void SqliteFile::each_row(const std::string& table, const std::vector<std::string>& columns,
                          const std::function<void(const Row&)>& visit) const {
  const std::vector<std::string> present = columns_of(table);
  if (present.empty())
    return;
  std::vector<std::string> selected;
  selected.reserve(columns.size());
  for (const std::string& column : columns)
    selected.push_back(std::ranges::count(present, column) > 0 ? '"' + column + '"' : "NULL");
  query(fmt::format("SELECT {} FROM {}", fmt::join(selected, ", "), table), visit);
}

} // namespace nodetwin
