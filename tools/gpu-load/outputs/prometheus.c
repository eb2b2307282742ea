// SPDX-License-Identifier: GPL-2.0
/* Prints the counters in Prometheus' text format. */

#include "prometheus.h"
#include "util/text.h"

enum metric {
	DEVICE_INFO,
	ENGINE_SECONDS, HERTZ, MAX_HERTZ, POWERED, JOBS, FAILED_JOBS,
	CLIENT_SECONDS, CYCLES, ELAPSED_CYCLES, SAMPLES, UNIT_SAMPLES, RESIDENT,
	CGROUP_SECONDS, CGROUP_JOBS, CGROUP_FAILED_JOBS, CGROUP_DELAYS, LOST_EVENTS,
	NR_METRICS
};

static const struct {
	const char *name, *help;
} metrics[NR_METRICS] = {
	[DEVICE_INFO] = { "gpu_device_info",
			  "The device's name on its bus, which a reboot keeps." },
	[ENGINE_SECONDS] = { "gpu_engine_busy_seconds_total",
			     "Time for which the engine has run jobs." },
	[HERTZ] = { "gpu_engine_frequency_hertz", "Rate of the engine's clock." },
	[MAX_HERTZ] = { "gpu_engine_max_frequency_hertz", "Highest rate of the engine's clock." },
	[POWERED] = { "gpu_engine_powered", "1 while the engine is on, and 0 while it sleeps." },
	[JOBS] = { "gpu_engine_jobs_total", "Jobs that have ended on the engine." },
	[FAILED_JOBS] = { "gpu_engine_failed_jobs_total", "Jobs that have hung or faulted." },
	[CLIENT_SECONDS] = { "gpu_client_busy_seconds_total",
			     "Time of the client's jobs, over the number of like engines." },
	[CYCLES] = { "gpu_client_cycles_total", "Clock cycles that the client's jobs have taken." },
	[ELAPSED_CYCLES] = { "gpu_client_elapsed_cycles_total",
			     "Clock cycles that a client at full load would have taken." },
	[SAMPLES] = { "gpu_client_samples_total", "Samples taken during the client's jobs." },
	[UNIT_SAMPLES] = { "gpu_client_unit_busy_samples_total",
			   "Samples of the client's jobs in which the unit was busy." },
	[RESIDENT] = { "gpu_client_resident_bytes", "Size of the client's buffers in memory." },
	[CGROUP_SECONDS] = { "gpu_cgroup_busy_seconds_total",
			     "Time of the cgroup's jobs, over the number of like engines." },
	[CGROUP_JOBS] = { "gpu_cgroup_jobs_total", "The cgroup's jobs that have ended." },
	[CGROUP_FAILED_JOBS] = { "gpu_cgroup_failed_jobs_total",
				 "The cgroup's jobs that have hung or faulted." },
	[CGROUP_DELAYS] = { "gpu_cgroup_job_delay_seconds",
			    "Time from a job's submit to its end in which it did not run." },
	[LOST_EVENTS] = { "gpu_trace_lost_events_total",
			  "Trace events that found the buffer full." },
};

struct series {
	enum metric metric;
	const struct device *device;
	const struct engine *engine;
	/* A client has its own series, since a sum would fall when one closes. */
	const struct client *client;
	const char *cgroup, *suffix;
	/* One more label. */
	const char *key, *value;
};

static void print_label(FILE *out, const char *before, const char *name, const char *value)
{
	fprintf(out, "%s%s=\"", before, name);
	print_text(out, value, FOR_PROMETHEUS);
	fputc('"', out);
}

static void start_sample(FILE *out, const struct series *series)
{
	const struct client *client = series->client;

	fprintf(out, "%s%s", metrics[series->metric].name, series->suffix ?: "");
	print_label(out, "{", "device", series->device->name);
	print_label(out, ",", "driver", series->device->driver);
	if (series->engine)
		print_label(out, ",", "engine", series->engine->name);
	if (client) {
		fprintf(out, ",client=\"%" PRIu64 "\",pid=\"%d\"", client->id, client->owner.pid);
		print_label(out, ",", "command", client->owner.command);
	}
	if (series->cgroup)
		print_label(out, ",", "cgroup", series->cgroup);
	if (series->key)
		print_label(out, ",", series->key, series->value);
}

static void print_sample(FILE *out, const struct series *series, int64_t value)
{
	const char *name = metrics[series->metric].name;

	/* Most of a client's counters stay at 0. */
	if (value == UNKNOWN || (series->client && !value))
		return;

	start_sample(out, series);
	if (series->suffix ? !strcmp(series->suffix, "_sum") : !!strstr(name, "_seconds"))
		fprintf(out, "} %" PRId64 ".%09" PRId64 "\n", value / SECOND, value % SECOND);
	else
		fprintf(out, "} %" PRId64 "\n", value);
}

static void print_device(FILE *out, const struct device *device)
{
	struct series series = { DEVICE_INFO, device, .key = "bus_name", last_name(device->path) };

	if (device->render_node)
		print_sample(out, &series, 1);
}

static void print_engine(FILE *out, enum metric metric, const struct engine *engine)
{
	const struct totals *totals = &engine->totals;
	const int64_t values[] = {
		[ENGINE_SECONDS] = totals->busy_ns,
		[HERTZ] = engine_hz(engine),
		[MAX_HERTZ] = engine->max_hz,
		[POWERED] = totals->hz == UNKNOWN ? UNKNOWN : totals->hz > 0,
		[JOBS] = totals->jobs,
		[FAILED_JOBS] = totals->failed_jobs,
	};

	if (engine->device->is_present)
		print_sample(out, &(struct series){ metric, engine->device, .engine = engine },
			     values[metric]);
}

static void print_client(FILE *out, const struct model *model, enum metric metric,
			 const struct client *client)
{
	struct series series = { metric, client->device, .client = client };

	if (metric == RESIDENT)
		print_sample(out, &series, client->resident_bytes);

	for (unsigned int i = 0; i < client->device->nr_engines; i++) {
		const struct counters *counters = client->on[i] ? &client->on[i]->last : NULL;

		if (!counters)
			continue;

		series.engine = client->device->engines[i];
		if (metric == CLIENT_SECONDS)
			print_sample(out, &series, counters->ns / series.engine->capacity);
		if (metric == CYCLES)
			print_sample(out, &series, counters->cycles);
		if (metric == ELAPSED_CYCLES)
			print_sample(out, &series,
				     counters->total_cycles * series.engine->capacity);
		if (metric == SAMPLES)
			print_sample(out, &series, counters->samples);

		for (unsigned int unit = 0; metric == UNIT_SAMPLES && unit < model->nr_units;
		     unit++) {
			series.key = "unit";
			series.value = model->unit_names[unit];
			print_sample(out, &series, counters->unit_samples[unit]);
		}
	}
}

static void print_delays(FILE *out, struct series series, const struct delays *delays)
{
	struct series bucket = series;
	char bound[16];

	bucket.suffix = "_bucket";
	bucket.key = "le";
	for (int i = 0; i <= NR_DELAY_BOUNDS; i++) {
		if (i < NR_DELAY_BOUNDS)
			sprintf(bound, "%g", (double)delay_bounds[i] / SECOND);
		bucket.value = i < NR_DELAY_BOUNDS ? bound : "+Inf";
		print_sample(out, &bucket, delays->counts[i]);
	}

	series.suffix = "_sum";
	print_sample(out, &series, delays->ns);
	series.suffix = "_count";
	print_sample(out, &series, delays->counts[NR_DELAY_BOUNDS]);
}

/* Polls give only the time. */
static void print_service(FILE *out, enum metric metric, const struct service *service)
{
	const struct engine *engine = service->engine;
	struct series series = { metric, engine->device, engine, .cgroup = service->path };

	if (metric == CGROUP_SECONDS)
		print_sample(out, &series, service->busy_ns / engine->capacity);
	else if (engine->device->is_traced && metric == CGROUP_DELAYS)
		print_delays(out, series, &service->delays);
	else if (engine->device->is_traced)
		print_sample(out, &series,
			     metric == CGROUP_JOBS ? service->jobs : service->failed_jobs);
}

static void print_heading(FILE *out, enum metric metric)
{
	const char *name = metrics[metric].name;
	const char *type = strstr(name, "_total") ? "counter" : "gauge";

	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, metrics[metric].help, name,
		metric == CGROUP_DELAYS ? "histogram" : type);
}

void print_prometheus(FILE *out, const struct model *model, const struct services *services,
		      uint64_t lost_events)
{
	const struct service *service;
	const struct device *device;
	const struct client *client;

	print_heading(out, DEVICE_INFO);
	for_each_in(device, &model->devices)
		print_device(out, device);

	for (enum metric metric = ENGINE_SECONDS; metric < CLIENT_SECONDS; metric++) {
		print_heading(out, metric);
		for_each_engine(model)
			print_engine(out, metric, engine);
	}

	for (enum metric metric = CLIENT_SECONDS; !services && metric < CGROUP_SECONDS; metric++) {
		print_heading(out, metric);
		for_each_in(client, &model->clients)
			if (client->holders.count)
				print_client(out, model, metric, client);
	}
	if (!services)
		return;

	for (enum metric metric = CGROUP_SECONDS; metric < LOST_EVENTS; metric++) {
		print_heading(out, metric);
		for_each_in(service, &services->totals)
			print_service(out, metric, service);
	}
	print_heading(out, LOST_EVENTS);
	fprintf(out, "%s %" PRIu64 "\n", metrics[LOST_EVENTS].name, lost_events);
}
