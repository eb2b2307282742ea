// SPDX-License-Identifier: GPL-2.0
/* Prints bytes that anybody may have chosen, such as a process's name, as mere text. */

#include <errno.h>
#include <string.h>

#include "text.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/*
 * Returns the length of the UTF-8 character at @text, or 0 if there is none.
 * mbrtowc() would need a locale, which a board with only busybox lacks.
 */
static int decode(const unsigned char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { [2] = 0x80, 0x800, 0x10000 };
	int length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;

	*code = *text;
	if (*text < 0x80)
		return 1;
	if (*text < 0xc0 || *text >= 0xf8)
		return 0;

	*code &= 0x7f >> length;
	for (int i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}

	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

/* C0, DEL and C1, and what breaks a line or turns its direction. */
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* Escapes the first character of *@text, and moves that on. Returns the end of what it has put. */
static char *put_character(char *at, const char **text, enum quoting quoting)
{
	const unsigned char *bytes = (const unsigned char *)*text;
	uint32_t code;
	int length = decode(bytes, &code);

	*text += length ?: 1;
	if (length && (code == '\\' || (code == '"' && quoting != FOR_TERMINAL)))
		return at + sprintf(at, "\\%c", *bytes);
	if (length && !is_control(code))
		return mempcpy(at, bytes, length);
	if (*bytes == '\n')
		return stpcpy(at, "\\n");
	if (quoting == FOR_JSON && length)
		return at + sprintf(at, "\\u%04x", code);
	if (quoting != FOR_TERMINAL)
		return stpcpy(at, REPLACEMENT_CHARACTER);

	for (int i = 0; i < (length ?: 1); i++)
		at += sprintf(at, "\\x%02x", bytes[i]);
	return at;
}

/* Like stpcpy(). Each byte can take ESCAPED_SIZE. */
char *put_text(char *at, const char *text, enum quoting quoting)
{
	while (*text)
		at = put_character(at, &text, quoting);
	*at = '\0';
	return at;
}

void print_text(FILE *out, const char *text, enum quoting quoting)
{
	char escaped[4 * ESCAPED_SIZE];

	while (*text)
		fwrite_unlocked(escaped, 1, put_character(escaped, &text, quoting) - escaped, out);
}

/* A @text of NULL gives null. */
void print_json_member(FILE *out, const char *before, const char *key, const char *text)
{
	fprintf(out, "%s\"%s\":%s", before, key, text ? "\"" : "null");
	if (!text)
		return;

	print_text(out, text, FOR_JSON);
	fputc('"', out);
}

void warn_about(const char *problem, const char *name, int error)
{
	fprintf(stderr, "gpu-load: %s '", problem);
	print_text(stderr, name, FOR_TERMINAL);
	fprintf(stderr, "': %s\n",
		error == EBUSY ? "another gpu-load is using it" : strerror(error));
	fflush(stderr);
}

/* As "name (pid)". In a container, the id can be unknown. */
void print_process(FILE *out, const char *name, pid_t pid)
{
	print_text(out, name, FOR_TERMINAL);
	if (pid)
		fprintf(out, " (%d)", pid);
}
