#pragma once

namespace sonde {

/// The parameters of Feng and Germain's methods.
struct PaperOptions {};

}  // namespace sonde
