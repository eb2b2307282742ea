/* SPDX-License-Identifier: GPL-2.0 */
/* A convolution network, and as much of TensorFlow Lite's interpreter as a delegate needs. */

#ifndef NETWORK_H
#define NETWORK_H

#include <tensorflow/lite/core/c/builtin_op_data.h>
#include <tensorflow/lite/core/c/common.h>

#define MAX_LAYERS	8

/* A convolution with a square kernel, which pads its input. */
struct layer {
	int kernel, stride, channels;
};

struct network {
	/* First, since it is all that the delegate hands back. */
	TfLiteContext context;
	/* The input, then each layer's weights, biases and output. */
	TfLiteTensor tensors[1 + 3 * MAX_LAYERS];
	TfLiteIntArray *plan;
	TfLiteNode nodes[MAX_LAYERS];
	TfLiteConvParams parameters[MAX_LAYERS];
	TfLiteRegistration convolution;

	/* What the delegate has put in the place of all layers. */
	TfLiteRegistration delegated;
	TfLiteNode delegated_node;
};

void network_init(struct network *network, int side, int channels);
void network_add(struct network *network, struct layer layer);
bool network_delegate(struct network *network, TfLiteDelegate *delegate);
bool network_run(struct network *network);

#endif
