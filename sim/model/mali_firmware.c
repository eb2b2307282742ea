// SPDX-License-Identifier: GPL-2.0
/* Plays the firmware's side of the global, group and stream interfaces. */

#include <linux/moduleparam.h>

#include "mali.h"

/*
 * The layout of the shared section, which sim/guest/mali-image.c declares. The
 * driver fixes where the control blocks are; no block crosses a page.
 */
#define SHARED_BASE		0x04000000
#define GROUP_CONTROL		0x1000
#define GROUP_STRIDE		0x1000
#define STREAM_CONTROL		0x40
#define STREAM_STRIDE		0x10
#define INPUT			0x200
#define OUTPUT			0x300
#define STREAM_BLOCKS		0x400
#define STREAM_BLOCK_SIZE	0x180
#define STREAM_OUTPUT		0x80

#define INTERFACE_VERSION	0x01010000
#define SUSPEND_STRIDE		SZ_1K
#define GLOBAL_IRQ		BIT(31)

#define BRIEF_STEP_NS		(20 * NSEC_PER_USEC)
#define MAX_BRIEF_STEPS		1000

static_assert(sizeof(struct mali_stream_state) <= SUSPEND_STRIDE);
static_assert(sizeof(struct panthor_fw_cs_output_iface) <= STREAM_BLOCK_SIZE - STREAM_OUTPUT);

static void *mcu_memory(u64 address)
{
	static u8 nowhere[SZ_4K] __aligned(8);
	void *memory = mali_translate(MALI_MCU_SPACE, address);

	return WARN(!memory, "gpusim: Mali MCU address %#llx is not mapped\n", address) ?
	       nowhere : memory;
}

static void describe_stream(struct mali_stream *stream, u32 group_base, unsigned int index)
{
	struct panthor_fw_cs_control_iface *control =
		mcu_memory(group_base + STREAM_CONTROL + index * STREAM_STRIDE);

	control->features = (MALI_STREAM_REGS - 1) | MALI_SCOREBOARDS << 8 |
			    CS_FEATURES_COMPUTE | CS_FEATURES_FRAGMENT | CS_FEATURES_TILER;
	control->input_va = group_base + STREAM_BLOCKS + index * STREAM_BLOCK_SIZE;
	control->output_va = control->input_va + STREAM_OUTPUT;
	stream->input = mcu_memory(control->input_va);
	stream->output = mcu_memory(control->output_va);
}

static void describe_group(struct mali_group *group, u32 base)
{
	struct panthor_fw_csg_control_iface *control = mcu_memory(base);

	control->input_va = base + INPUT;
	control->output_va = base + OUTPUT;
	control->suspend_size = MALI_STREAMS * SUSPEND_STRIDE;
	control->protm_suspend_size = SZ_4K;
	control->stream_num = MALI_STREAMS;
	control->stream_stride = STREAM_STRIDE;
	group->input = mcu_memory(control->input_va);
	group->output = mcu_memory(control->output_va);

	for (unsigned int i = 0; i < MALI_STREAMS; i++) {
		group->streams[i].group = group;
		describe_stream(&group->streams[i], base, i);
	}
}

void mali_firmware_boot(void)
{
	struct panthor_fw_global_control_iface *control = mcu_memory(SHARED_BASE);

	WARN(!mali.l2_on, "gpusim: the Mali MCU was started with the L2 off\n");

	control->version = INTERFACE_VERSION;
	control->input_va = SHARED_BASE + INPUT;
	control->output_va = SHARED_BASE + OUTPUT;
	control->group_num = mali.group_count;
	control->group_stride = GROUP_STRIDE;
	mali.input = mcu_memory(control->input_va);
	mali.output = mcu_memory(control->output_va);

	for (unsigned int i = 0; i < mali.group_count; i++)
		describe_group(&mali.groups[i], SHARED_BASE + GROUP_CONTROL + i * GROUP_STRIDE);

	mali.mcu = MCU_ENABLED;
	mali_raise(MALI_IRQ_JOB, GLOBAL_IRQ);
}

/* Copies the requested bits to the acknowledgment, and returns those that changed. */
static u32 acknowledge(u32 *ack, u32 req, u32 mask)
{
	u32 changed = (*ack ^ req) & mask;

	smp_store_release(ack, *ack ^ changed); /* after all that it acknowledges */
	return changed;
}

static void interrupt_for(struct mali_group *group)
{
	mali_raise(MALI_IRQ_JOB, BIT(group - mali.groups));
}

/* An event is pending while its bit differs between request and acknowledgment. */
void mali_group_event(struct mali_group *group, u32 event)
{
	smp_mb(); /* the driver sees the event's cause, or we see that it took the last one */
	acknowledge(&group->output->ack, ~READ_ONCE(group->input->req), event);
	interrupt_for(group);
}

static void stream_event(struct mali_stream *stream, u32 event)
{
	struct mali_group *group = stream->group;

	acknowledge(&stream->output->ack, ~stream->input->req, event);
	acknowledge(&group->output->cs_irq_req, ~group->input->cs_irq_ack,
		    BIT(stream - group->streams));
	interrupt_for(group);
}

void mali_stream_fault(struct mali_stream *stream, u32 exception)
{
	stream->output->fault = exception;
	stream_event(stream, CS_FAULT);
}

void mali_stream_fatal(struct mali_stream *stream, u32 exception)
{
	stream->state.dead = true;
	stream->output->fatal = exception;
	stream_event(stream, CS_FATAL);
}

static struct mali_stream_state *saved_state(struct mali_group *group, unsigned int index)
{
	return mcu_memory(group->input->suspend_buf + index * SUSPEND_STRIDE);
}

static void ring_streams(struct mali_group *group, ktime_t now)
{
	for (unsigned int i = 0; i < MALI_STREAMS; i++) {
		struct mali_stream *stream = &group->streams[i];

		if (!stream->started)
			continue;

		stream->insert = READ_ONCE(stream->ring_input->insert);
		if (stream->insert != stream->ring_output->extract) {
			group->idle = false;
			mali.brief_steps = 0;
			gpusim_wake_at(&mali.device, now + gpusim_pickup_delay(GPUSIM_DOORBELL_NS));
		}
	}
}

/* No figure is known for a real firmware. */
static u32 answer_delay_ns;
module_param(answer_delay_ns, uint, 0600);

static void start_group(struct mali_group *group, bool resume, ktime_t now)
{
	for (unsigned int i = 0; i < MALI_STREAMS; i++) {
		struct mali_stream *stream = &group->streams[i];

		acknowledge(&stream->output->ack, stream->input->req, CS_REQ_MASK);
		stream->started = (stream->input->req & CS_STATE_MASK) == CS_STATE_START;
		if (!stream->started)
			continue;

		stream->ring_input = mcu_memory(stream->input->ringbuf_input);
		stream->ring_output = mcu_memory(stream->input->ringbuf_output);
		stream->state = resume ? *saved_state(group, i) : (struct mali_stream_state){};
		stream->fetched.count = 0;
	}

	group->running = true;
	group->idle = true;
	ring_streams(group, now);
}

static void report_stream_status(struct mali_stream *stream)
{
	const struct mali_sync_wait *sync = &stream->state.sync;
	struct panthor_fw_cs_output_iface *output = stream->output;

	output->status_scoreboards = mali_busy_scoreboards(stream);
	output->status_blocked_reason = sync->waiting ? CS_STATUS_BLOCKED_REASON_SYNC_WAIT :
							CS_STATUS_BLOCKED_REASON_UNBLOCKED;
	output->status_wait = (sync->waiting ? CS_STATUS_WAIT_SYNC : 0) |
			      (sync->greater ? CS_STATUS_WAIT_SYNC_COND_GT : 0) |
			      (sync->wide ? CS_STATUS_WAIT_SYNC_64B : 0);
	output->status_wait_sync_ptr = sync->address;
	output->status_wait_sync_value = lower_32_bits(sync->value);
	output->status_wait_sync_value_hi = upper_32_bits(sync->value);
}

static void report_status(struct mali_group *group)
{
	group->output->status_state = group->idle ? CSG_STATUS_STATE_IS_IDLE : 0;
	for (unsigned int i = 0; i < MALI_STREAMS; i++)
		report_stream_status(&group->streams[i]);
}

static void stop_group(struct mali_group *group, bool suspend, ktime_t now)
{
	for (unsigned int i = 0; i < MALI_STREAMS; i++) {
		struct mali_stream *stream = &group->streams[i];

		if (!stream->started)
			continue;

		mali_work_pause(stream, now);
		stream->started = false;
		if (suspend)
			*saved_state(group, i) = stream->state;
	}

	mali.device.counts.evictions += suspend && !group->idle;
	group->running = false;
}

/* A group does no work while it is saved or restored. Returns false until that is over. */
static bool change_state(struct mali_group *group, u32 state, ktime_t now)
{
	if (group->running)
		stop_group(group, state == CSG_STATE_SUSPEND, now);

	if (!group->switch_end && (state == CSG_STATE_SUSPEND || state == CSG_STATE_RESUME))
		group->switch_end = now + GPUSIM_SWITCH_NS;
	if (now < group->switch_end) {
		gpusim_wake_at(&mali.device, group->switch_end);
		return false;
	}

	group->switch_end = 0;
	if (state == CSG_STATE_START || state == CSG_STATE_RESUME)
		start_group(group, state == CSG_STATE_RESUME, now);
	return true;
}

static void serve_group(struct mali_group *group, ktime_t now)
{
	u32 req = READ_ONCE(group->input->req), changed = req ^ group->output->ack;

	if (!group->answer_time && (changed & CSG_REQ_MASK))
		group->answer_time = now + answer_delay_ns;
	if (now < group->answer_time) {
		gpusim_wake_at(&mali.device, group->answer_time);
		return;
	}

	if ((changed & CSG_STATE_MASK) && !change_state(group, req & CSG_STATE_MASK, now))
		return;

	if (changed & (CSG_STATE_MASK | CSG_ENDPOINT_CONFIG))
		group->priority = FIELD_GET(CSG_EP_REQ_PRIORITY_MASK, group->input->endpoint_req);

	group->answer_time = 0;
	report_status(group);
	acknowledge(&group->output->doorbell_ack, group->input->doorbell_req, ~0);
	if (acknowledge(&group->output->ack, req, CSG_REQ_MASK))
		interrupt_for(group);
}

void mali_firmware_stop(void)
{
	for (unsigned int i = 0; i < mali.group_count; i++) {
		stop_group(&mali.groups[i], false, gpusim_now);
		mali.groups[i].switch_end = 0;
		mali.groups[i].answer_time = 0;
	}

	mali.mcu = MCU_DISABLED;
}

void mali_firmware_doorbell(unsigned int doorbell)
{
	ktime_t now = gpusim_now;
	u32 groups, req;

	if (mali.mcu != MCU_ENABLED)
		return;

	/* The driver gives each group slot one doorbell for all its streams. */
	if (doorbell) {
		ring_streams(&mali.groups[doorbell - 1], now);
		return;
	}

	groups = acknowledge(&mali.output->doorbell_ack, READ_ONCE(mali.input->doorbell_req), ~0);
	for (unsigned int i = 0; i < mali.group_count; i++)
		if (groups & BIT(i))
			serve_group(&mali.groups[i], now);
	mali_work_arbitrate(now);

	req = READ_ONCE(mali.input->req);
	if (acknowledge(&mali.output->ack, req, GLB_REQ_MASK) & mali.input->ack_irq_mask)
		mali_raise(MALI_IRQ_JOB, GLOBAL_IRQ);
	if (req & GLB_HALT) {
		mali_firmware_stop();
		mali.mcu = MCU_HALTED;
	}
}

/* Also for an idle group: a queue that waits for a sync object counts as idle. */
static void run_group(struct mali_group *group, ktime_t now)
{
	bool was_idle = group->idle;

	group->idle = true;
	for (unsigned int i = 0; i < MALI_STREAMS; i++) {
		if (group->streams[i].started) {
			mali_stream_run(&group->streams[i], now);
			group->idle &= mali_stream_is_idle(&group->streams[i]);
		}
	}

	if (group->idle && !was_idle)
		mali_group_event(group, CSG_IDLE);
}

void mali_firmware_step(struct gpusim_device *device, ktime_t now)
{
	for (unsigned int i = 0; i < mali.group_count; i++) {
		bool is_switching = mali.groups[i].switch_end;

		if (is_switching || mali.groups[i].answer_time)
			serve_group(&mali.groups[i], now);
		if (!is_switching && mali.groups[i].running)
			run_group(&mali.groups[i], now);
	}

	mali_work_arbitrate(now);

	/* Streams can loop in steps so brief that the timer would leave the CPU no time. */
	if (device->next_step - now > BRIEF_STEP_NS) {
		mali.brief_steps = 0;
	} else if (++mali.brief_steps > MAX_BRIEF_STEPS) {
		device->next_step = KTIME_MAX;
		gpusim_wake_at(device, ktime_get() + 5 * BRIEF_STEP_NS);
	}
}
