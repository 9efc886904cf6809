#pragma once

// Marks what libbayou.so exports. Everything else is hidden.
#define BAYOU_API __attribute__((visibility("default")))
