// Just enough of the protocol (docs/protocol.md) for port.c, on a little-endian machine.
// A larger port should use a JSON library.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { INT32, FLOAT32, COMPLEX64 } Dtype;
static const char *const DTYPE_NAMES[] = {"int32", "float32", "complex64"};
static const char BASE64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

typedef struct {
  Dtype dtype;
  size_t rank, shape[32], count;
  void *data;
} Tensor;

// The text after the first `"key":`. That suffices, since the runner writes no spaces, and each
// key that port.c asks for is the first of its name.
static const char *member(const char *json, const char *key) {
  char pattern[32];
  snprintf(pattern, sizeof pattern, "\"%s\":", key);
  const char *found = strstr(json, pattern);
  if (!found) abort();
  return found + strlen(pattern);
}

static int is_string(const char *json, const char *text) {
  return strncmp(json + 1, text, strlen(text)) == 0 && json[1 + strlen(text)] == '"';
}

static size_t bytes_in(Tensor tensor) { return tensor.count * (tensor.dtype == COMPLEX64 ? 8 : 4); }

static Tensor zeros(Dtype dtype, size_t rank, const size_t *shape) {
  Tensor tensor = {.dtype = dtype, .rank = rank, .count = 1};
  for (size_t axis = 0; axis < rank; axis++) tensor.count *= tensor.shape[axis] = shape[axis];
  // Two bytes to spare, since base64 goes in threes.
  if (!(tensor.data = calloc(bytes_in(tensor) + 2, 1))) abort();
  return tensor;
}

// The inputs of the current request, which reply() frees.
static void *held[8];
static size_t held_count;

static Tensor input(const char *request, const char *name) {
  const char *json = member(member(request, "inputs"), name);
  Dtype dtype = INT32;
  while (dtype < COMPLEX64 && !is_string(member(json, "dtype"), DTYPE_NAMES[dtype])) dtype++;
  size_t rank = 0, shape[32];
  for (char *at = (char *)member(json, "shape"); *at != ']' && at[1] != ']';) {
    shape[rank++] = strtoull(at + 1, &at, 10);
  }
  Tensor tensor = zeros(dtype, rank, shape);
  uint8_t *bytes = held[held_count++] = tensor.data;
  const char *digit = member(json, "data") + 1;
  for (uint32_t bits = 0, pending = 0; *digit != '"' && *digit != '='; digit++) {
    bits = bits << 6 | (uint32_t)(strchr(BASE64, *digit) - BASE64);
    if ((pending += 6) >= 8) *bytes++ = (uint8_t)(bits >> (pending -= 8));
  }
  return tensor;
}

static void print_tensor(Tensor tensor) {
  printf("{\"dtype\":\"%s\",\"shape\":[", DTYPE_NAMES[tensor.dtype]);
  for (size_t i = 0; i < tensor.rank; i++) printf(i ? ",%zu" : "%zu", tensor.shape[i]);
  printf("],\"data\":\"");
  const uint8_t *bytes = tensor.data;
  for (size_t i = 0, length = bytes_in(tensor); i < length; i += 3) {
    const int bits = bytes[i] << 16 | bytes[i + 1] << 8 | bytes[i + 2];
    for (size_t k = 0; k < 4; k++) {
      putchar(i + k > length ? '=' : BASE64[bits >> (18 - 6 * k) & 63]);
    }
  }
  printf("\"}");
}

static void reply(const char *request, const char *rejection, Tensor output) {
  printf("{\"id\":%lld,", atoll(member(request, "id")));
  if (rejection) {
    printf("\"status\":\"rejected\",\"message\":\"%s\"}\n", rejection);
  } else {
    printf("\"status\":\"ok\",\"outputs\":[");
    print_tensor(output);
    printf("]}\n");
  }
  while (held_count) free(held[--held_count]);
}
