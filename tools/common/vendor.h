/* SPDX-License-Identifier: GPL-2.0 */

#ifndef VENDOR_H
#define VENDOR_H

/* Returns a sentence for the user if a GPU has its maker's own kernel driver, or else NULL. */
const char *vendor_driver_notice(void);

#endif
