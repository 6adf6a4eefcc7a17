#pragma once

// The history's tables:
//
//   rounds     A row per round of a mesh, written when it starts; `verdicts` is filled when it
//              closes. Rounds come in chapters. A chapter's first round lists the endpoints and has
//              its verdicts whole, and later ones have changes, so chapters are deleted whole.
//   blocks     Results. The open round has a block per commit, which become one when it closes.
//   incidents  Confirmed and resolved ones, as the API shows them.
//   outbox     News of incidents that a receiver has yet to take.
//   receipts   For each sender of results, how far it has been heard.

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>

#include <string>

namespace sonde::monitor {

/// Opens the history in a data directory, and makes it if `to_write`. Refuses a newer schema.
SQLite::Database open_database(const std::string& data_dir, bool to_write);

}  // namespace sonde::monitor
