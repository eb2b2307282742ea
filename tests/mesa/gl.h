/* SPDX-License-Identifier: GPL-2.0 */
/* A GLES context on one driver, through gpu-check's canvas. */

#ifndef GL_H
#define GL_H

#define GL_GLEXT_PROTOTYPES
#include <GLES3/gl31.h>
#include <GLES2/gl2ext.h>
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>

#include "client.h"
#include "canvas.h"

/* The canvas reports through this. */
void note(const char *format, ...)
{
}

static void *look_up(const char *name)
{
	void *egl = dlopen("libEGL.so.1", RTLD_NOW);
	void *(*get)(const char *name) = dlsym(egl, "eglGetProcAddress");

	return get(name);
}

#define GL(name)	((typeof(name) *)look_up(#name))

static struct canvas *open_canvas(enum driver driver)
{
	int fd = open(device_path(driver, "renderD*", "/dev/dri/%s"), O_RDWR);
	const char *error;
	struct canvas *canvas = canvas_open(fd, &error);

	if (!canvas)
		errx(1, "%s", error);
	return canvas;
}

#endif
