/* SPDX-License-Identifier: GPL-2.0 */
/* Decides whose time a file's time is, when several processes have it open. */

#ifndef OWNERS_H
#define OWNERS_H

#include "clients.h"

struct holder *find_holder(const struct holders *holders, pid_t pid);
const struct holder *related_holder(const struct holders *holders);
void note_activity(struct client *client, bool has_worked);
bool has_same_holders(const struct client *client);
void choose_owner(struct client *client);

#endif
