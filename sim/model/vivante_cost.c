// SPDX-License-Identifier: GPL-2.0
/*
 * What a Vivante stream's draws, copies and NPU jobs cost each unit.
 * docs/simulators.md gives the rule as a table.
 */

#include "vivante.h"

/* The driver's headers have only the states that the kernel itself uses. */
enum {
	VS_END_PC = 0x00800,
	VS_RANGE = 0x0085c,
	VS_NEWRANGE_HIGH = 0x008bc,
	SE_SCISSOR_LEFT = 0x00c00,
	SE_SCISSOR_BOTTOM = 0x00c0c,
	PS_END_PC = 0x01000,
	PS_RANGE = 0x0101c,
	PS_INST_ADDR = 0x01028,
	PS_NEWRANGE_HIGH = 0x01090,
	PS_NN_INST_ADDR = 0x010a0,
	/* It has no known name. Mesa loads it after the jobs of each operation. */
	PS_NPU_OPERATION_END = 0x010a4,
	PS_TP_INST_ADDR = 0x010b8,
	RS_KICKER = 0x01600,
	RS_WINDOW_SIZE = 0x01620,
	RS_KICKER_INPLACE = 0x016b0,
	TE_SAMPLER_CONFIG0 = 0x02000,
	NTE_SAMPLER_CONFIG0 = 0x10000,
	BLT_IMAGE_SIZE = 0x14030,
	BLT_BUFFER_SIZE = 0x14054,
	BLT_COMMAND = 0x14060,
	BLT_TILE_COUNT = 0x14068,
};

enum { BLT_COPY_BUFFER = 3, BLT_INPLACE = 4 };
enum { LEFT, TOP, RIGHT, BOTTOM };

#define SHADER_INSTRUCTION_BYTES	16
#define SHADER_OPCODE			GENMASK(5, 0)
#define SHADER_OPCODE_HIGH		BIT(16)
#define FIRST_TEXLD			0x18
#define LAST_TEXLD			0x1c

/* The low bits of a descriptor's address are flags. */
#define DESCRIPTOR_ALIGN		64
/* A descriptor's fields, as the word, the first bit and the width. */
#define NN_KERNEL_X			0, 2, 4
#define NN_KERNEL_Y			8, 12, 4
#define NN_KERNEL_Z			0, 6, 14
#define NN_OUTPUT_X			3, 6, 13
#define NN_OUTPUT_Y			3, 19, 13
#define NN_OUTPUT_Z			4, 0, 14
#define NN_DEPTHWISE			22, 17, 1
#define TP_INPUT_Z			1, 16, 16
#define TP_WINDOW_LEFT			4, 0, 16
#define TP_WINDOW_TOP			4, 16, 16
#define TP_WINDOW_RIGHT			5, 0, 16
#define TP_WINDOW_BOTTOM		5, 16, 16

/* The i.MX8M Plus has 6 NN cores of 64 multipliers, each for 3 products at once. */
#define NN_PRODUCTS_PER_CYCLE	(6 * 64 * 3)
#define START_CYCLES	200
#define PIXELS_PER_TILE	16
#define BYTES_PER_PIXEL	4

static void charge(struct vivante_core *core, struct vivante_stage *stage, enum vivante_unit unit,
		   u64 cycles)
{
	if (cycles)
		stage->next.ns[unit] += vivante_cycles_to_ns(core, START_CYCLES + cycles);
}

static u32 area(u32 size)
{
	return (size & 0xffff) * (size >> 16);
}

static u32 span(u32 from, u32 to)
{
	return to > from ? to - from : 0;
}

static u32 range_length(u32 range)
{
	return span(range & 0xffff, (range >> 16) + 1);
}

static bool shader_reads_texture(const struct vivante_core *core, u32 address)
{
	for (u32 i = 0; i < core->states.ps_length; i++, address += SHADER_INSTRUCTION_BYTES) {
		u32 opcode = vivante_read_memory(core, address) & SHADER_OPCODE;

		if (opcode >= FIRST_TEXLD && opcode <= LAST_TEXLD &&
		    !(vivante_read_memory(core, address + 8) & SHADER_OPCODE_HIGH))
			return true;
	}

	return false;
}

static u32 blt_pixels(const struct vivante_states *states, u32 command)
{
	switch (command & 0xf) {
	case BLT_COPY_BUFFER:
		return states->blt_bytes / BYTES_PER_PIXEL;
	case BLT_INPLACE:
		return states->blt_tiles * PIXELS_PER_TILE;
	default:
		return area(states->blt_size);
	}
}

static u64 field(const struct vivante_core *core, u32 descriptor, unsigned int word,
		 unsigned int first, unsigned int width)
{
	u32 address = ALIGN_DOWN(descriptor, DESCRIPTOR_ALIGN) + word * 4;

	return (vivante_read_memory(core, address) >> first) & GENMASK(width - 1, 0);
}

static u64 nn_products(const struct vivante_core *core, u32 job)
{
	u64 depth = field(core, job, NN_DEPTHWISE) ? 1 : field(core, job, NN_KERNEL_Z);

	return field(core, job, NN_KERNEL_X) * field(core, job, NN_KERNEL_Y) * depth *
	       field(core, job, NN_OUTPUT_X) * field(core, job, NN_OUTPUT_Y) *
	       field(core, job, NN_OUTPUT_Z);
}

/* A window that includes padding starts below 0. */
static u64 tp_elements(const struct vivante_core *core, u32 job)
{
	u16 width = field(core, job, TP_WINDOW_RIGHT) - field(core, job, TP_WINDOW_LEFT) + 1;
	u16 height = field(core, job, TP_WINDOW_BOTTOM) - field(core, job, TP_WINDOW_TOP) + 1;

	return field(core, job, TP_INPUT_Z) * width * height;
}

/* The resolve engine has no idle bit of its own, and counts as the PE. */
void vivante_cost_load_state(struct vivante_core *core, u32 state, u32 value)
{
	struct vivante_states *states = &core->states;

	switch (state) {
	case VS_END_PC:
	case VS_NEWRANGE_HIGH:
		states->vs_length = (u16)value;
		break;
	case VS_RANGE:
		states->vs_length = range_length(value);
		break;
	case PS_END_PC:
	case PS_NEWRANGE_HIGH:
		states->ps_length = (u16)value;
		break;
	case PS_RANGE:
		states->ps_length = range_length(value);
		break;
	/* Newer cores load their shaders from memory, and have no samplers to switch off. */
	case PS_INST_ADDR:
		states->textured = shader_reads_texture(core, value);
		break;
	case TE_SAMPLER_CONFIG0:
	case NTE_SAMPLER_CONFIG0:
		states->textured = value;
		break;
	case SE_SCISSOR_LEFT ... SE_SCISSOR_BOTTOM:
		states->scissor[(state - SE_SCISSOR_LEFT) / 4] = value >> 16;
		break;
	case RS_WINDOW_SIZE:
		states->rs_size = value;
		break;
	case RS_KICKER:
		charge(core, &core->pixels, VIVANTE_PE, area(states->rs_size) / 2);
		break;
	case RS_KICKER_INPLACE:
		charge(core, &core->pixels, VIVANTE_PE, (u64)value * PIXELS_PER_TILE / 2);
		break;
	case BLT_IMAGE_SIZE:
		states->blt_size = value;
		break;
	case BLT_BUFFER_SIZE:
		states->blt_bytes = value;
		break;
	case BLT_TILE_COUNT:
		states->blt_tiles = value;
		break;
	case BLT_COMMAND:
		charge(core, &core->pixels, VIVANTE_BL, blt_pixels(states, value) / 2);
		break;
	case PS_NN_INST_ADDR:
		charge(core, &core->pixels, VIVANTE_NN,
		       div_u64(nn_products(core, value), NN_PRODUCTS_PER_CYCLE));
		break;
	/* An operation has a job for each TP core, and these run side by side. */
	case PS_TP_INST_ADDR:
		states->tp_elements = max(states->tp_elements, tp_elements(core, value));
		break;
	case PS_NPU_OPERATION_END:
		charge(core, &core->pixels, VIVANTE_TP, states->tp_elements);
		states->tp_elements = 0;
		break;
	}
}

/* Nothing is rasterized, so a draw is taken to cover its scissor rectangle once. */
void vivante_cost_draw(struct vivante_core *core, u64 vertices)
{
	const struct vivante_states *states = &core->states;
	u64 pixels = (u64)span(states->scissor[LEFT], states->scissor[RIGHT]) *
		     span(states->scissor[TOP], states->scissor[BOTTOM]);

	if (!vertices)
		return;

	charge(core, &core->geometry, VIVANTE_SH, vertices * states->vs_length / 2);
	charge(core, &core->geometry, VIVANTE_PA, vertices);
	charge(core, &core->geometry, VIVANTE_SE, vertices * 2);

	core->states.query_pixels += pixels;
	charge(core, &core->pixels, VIVANTE_RA, pixels / 4);
	charge(core, &core->pixels, VIVANTE_SH, pixels * states->ps_length / 2);
	charge(core, &core->pixels, VIVANTE_TX, states->textured ? pixels / 2 : 0);
	charge(core, &core->pixels, VIVANTE_PE, pixels);
}

/* A rectangle of the 2D engine. Each corner is y << 16 | x. */
void vivante_cost_rectangle(struct vivante_core *core, u32 top_left, u32 bottom_right)
{
	u64 pixels = (u64)span(top_left & 0xffff, bottom_right & 0xffff) *
		     span(top_left >> 16, bottom_right >> 16);

	charge(core, &core->pixels, VIVANTE_DE, pixels / 2);
	charge(core, &core->pixels, VIVANTE_PE, pixels);
}
