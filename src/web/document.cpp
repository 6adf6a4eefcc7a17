#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "web/assets.hpp"

namespace sonde::web {

std::string document(const Script& script, std::string_view json) {
  // In JSON a "<" can only be inside a string, where its escape cannot end the element.
  const std::string data = absl::StrReplaceAll(std::string(json), {{"<", "\\u003c"}});
  return fmt::format(
      R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none';
  form-action 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{}'{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sonde</title>
<link rel="icon" href="data:,">
<style>{}</style>
<body>
<noscript>This page is drawn by JavaScript, which is turned off.</noscript>
<script type="application/json" id="data">{}</script>
<script type="module">{}</script>
)",
      absl::Base64Escape(absl::HexStringToBytes(std::string(script.sha256))),
      &script == &kPageScript ? "; connect-src 'self'" : "", kStyle, data, script.code);
}

}  // namespace sonde::web
