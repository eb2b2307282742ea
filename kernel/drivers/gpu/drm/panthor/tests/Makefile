# SPDX-License-Identifier: GPL-2.0 or MIT

panthor-tests-y := panthor_test_module.o
panthor-tests-y += panthor_accounting_test.o
panthor-tests-y += panthor_cs_test.o

obj-$(CONFIG_DRM_PANTHOR_KUNIT_TEST) += panthor-tests.o
