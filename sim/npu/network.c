// SPDX-License-Identifier: GPL-2.0
/* A convolution network, and as much of TensorFlow Lite's interpreter as a delegate needs. */

#include <assert.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <tensorflow/lite/builtin_ops.h>

#include "client.h"
#include "network.h"

#define SCALE		0.02f
#define ZERO_POINT	128

#define INTS(...)	ints(ARRAY_SIZE(((int[]){ __VA_ARGS__ })), (int[]){ __VA_ARGS__ })

/* A network lives as long as its process, so nothing is freed. */
static void *allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		err(1, "cannot build the network");
	return memory;
}

static TfLiteIntArray *ints(int count, const int *values)
{
	TfLiteIntArray *array = allocate(sizeof(*array) + count * sizeof(*values));

	array->size = count;
	memcpy(array->data, values, count * sizeof(*values));
	return array;
}

/* Returns the tensor's index. */
static int add_tensor(struct network *network, TfLiteType type, TfLiteIntArray *dims)
{
	TfLiteAffineQuantization *affine = allocate(sizeof(*affine));
	TfLiteTensor *tensor = &network->tensors[network->context.tensors_size];
	bool is_bias = type == kTfLiteInt32;

	affine->scale = allocate(sizeof(*affine->scale) + sizeof(float));
	affine->scale->size = 1;
	affine->scale->data[0] = is_bias ? SCALE * SCALE : SCALE;
	affine->zero_point = INTS(is_bias ? 0 : ZERO_POINT);

	*tensor = (TfLiteTensor){
		.type = type,
		.dims = dims,
		.bytes = is_bias ? sizeof(int32_t) : 1,
		.allocation_type = kTfLiteArenaRw,
		.quantization = { kTfLiteAffineQuantization, affine },
	};
	for (int i = 0; i < dims->size; i++)
		tensor->bytes *= dims->data[i];

	return network->context.tensors_size++;
}

static int add_constant(struct network *network, TfLiteType type, TfLiteIntArray *dims)
{
	int index = add_tensor(network, type, dims);
	TfLiteTensor *tensor = &network->tensors[index];

	tensor->allocation_type = kTfLiteMmapRo;
	tensor->data.data = allocate(tensor->bytes);
	for (size_t i = 0; type == kTfLiteUInt8 && i < tensor->bytes; i++)
		tensor->data.uint8[i] = rand();

	return index;
}

static int last_tensor(const struct network *network)
{
	return network->context.tensors_size - 1;
}

static TfLiteStatus get_plan(TfLiteContext *context, TfLiteIntArray **plan)
{
	*plan = ((struct network *)context)->plan;
	return kTfLiteOk;
}

static TfLiteStatus get_node(TfLiteContext *context, int index, TfLiteNode **node,
			     TfLiteRegistration **registration)
{
	struct network *network = (struct network *)context;

	*node = &network->nodes[index];
	*registration = &network->convolution;
	return kTfLiteOk;
}

/* There is no code here to run a layer on the CPU, so the delegate has to take them all. */
static TfLiteStatus replace_nodes(TfLiteContext *context, TfLiteRegistration registration,
				  const TfLiteIntArray *nodes, TfLiteDelegate *delegate)
{
	struct network *network = (struct network *)context;
	TfLiteDelegateParams partition = {
		.delegate = delegate,
		.nodes_to_replace = network->plan,
		.input_tensors = INTS(0),
		.output_tensors = INTS(last_tensor(network)),
	};

	if (nodes->size != network->plan->size)
		return kTfLiteError;

	network->delegated = registration;
	network->delegated_node.delegate = delegate;
	network->delegated_node.user_data = registration.init(context, (void *)&partition, 0);
	return registration.prepare(context, &network->delegated_node);
}

/* The input is a square image. */
void network_init(struct network *network, int side, int channels)
{
	*network = (struct network){
		.context.tensors = network->tensors,
		.context.GetExecutionPlan = get_plan,
		.context.GetNodeAndRegistration = get_node,
		.context.ReplaceNodeSubsetsWithDelegateKernels = replace_nodes,
		.plan = allocate(sizeof(*network->plan) + MAX_LAYERS * sizeof(int)),
		.convolution = { .builtin_code = kTfLiteBuiltinConv2d, .version = 1 },
	};
	add_tensor(network, kTfLiteUInt8, INTS(1, side, side, channels));
}

void network_add(struct network *network, struct layer layer)
{
	int index = network->plan->size++, input = last_tensor(network), weights, biases, output;
	const int *dims = network->tensors[input].dims->data;
	int side = (dims[1] + layer.stride - 1) / layer.stride;

	assert(index < MAX_LAYERS);
	weights = add_constant(network, kTfLiteUInt8,
			       INTS(layer.channels, layer.kernel, layer.kernel, dims[3]));
	biases = add_constant(network, kTfLiteInt32, INTS(layer.channels));
	output = add_tensor(network, kTfLiteUInt8, INTS(1, side, side, layer.channels));

	network->plan->data[index] = index;
	network->parameters[index] = (TfLiteConvParams) {
		.padding = kTfLitePaddingSame,
		.stride_width = layer.stride,
		.stride_height = layer.stride,
		.activation = kTfLiteActRelu,
		.dilation_width_factor = 1,
		.dilation_height_factor = 1,
	};
	network->nodes[index] = (TfLiteNode){
		.inputs = INTS(input, weights, biases),
		.outputs = INTS(output),
		.builtin_data = &network->parameters[index],
	};
}

bool network_delegate(struct network *network, TfLiteDelegate *delegate)
{
	TfLiteTensor *input = network->tensors, *output = input + last_tensor(network);

	if (delegate->Prepare(&network->context, delegate) != kTfLiteOk)
		return false;

	/* Only now, since a delegate takes a tensor that has memory for a constant. */
	input->data.data = allocate(input->bytes);
	output->data.data = allocate(output->bytes);
	return true;
}

bool network_run(struct network *network)
{
	return network->delegated.invoke(&network->context, &network->delegated_node) == kTfLiteOk;
}
