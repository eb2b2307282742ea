// SPDX-License-Identifier: GPL-2.0
/* Dispatches a GLES compute shader on the Mali and waits for it, until it is killed. */

#include "gl.h"

static const char *const source =
	"#version 310 es\n"
	"layout(local_size_x = 64) in;"
	"layout(binding = 0) buffer Sums { uint sums[64]; };"
	"void main() { atomicAdd(sums[gl_LocalInvocationID.x], gl_WorkGroupID.x); }";

int main(void)
{
	GLuint program, buffer;

	open_canvas(PANTHOR);
	program = GL(glCreateShaderProgramv)(GL_COMPUTE_SHADER, 1, &source);
	GL(glUseProgram)(program);
	GL(glGenBuffers)(1, &buffer);
	GL(glBindBufferBase)(GL_SHADER_STORAGE_BUFFER, 0, buffer);
	GL(glBufferData)(GL_SHADER_STORAGE_BUFFER, 64 * sizeof(GLuint), NULL, GL_DYNAMIC_COPY);

	while (GL(glGetError)() == GL_NO_ERROR) {
		GL(glDispatchCompute)(128, 256, 1);
		GL(glFinish)();
		sleep_ns(2 * MS);
	}

	errx(1, "GLES refuses the compute shader");
}
