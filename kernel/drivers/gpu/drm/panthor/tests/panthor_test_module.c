// SPDX-License-Identifier: GPL-2.0 or MIT

#include <linux/module.h>

MODULE_IMPORT_NS("EXPORTED_FOR_KUNIT_TESTING");
MODULE_DESCRIPTION("KUnit tests for the Panthor DRM driver");
MODULE_LICENSE("Dual MIT/GPL");
