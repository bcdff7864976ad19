// The twin of image_filter.hpp.
__constant sampler_t blend = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel __attribute__((reqd_work_group_size(16, 8, 1)))
void sharpen(__read_only image2d_t in, __write_only image2d_t out, const float amount) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (at.x >= get_image_width(out) || at.y >= get_image_height(out)) return;
  const float2 corner = convert_float2(at);
  const float4 blurred = 0.25f * (read_imagef(in, blend, corner) + read_imagef(in, blend, corner + (float2)(1, 0)) +
                                  read_imagef(in, blend, corner + (float2)(0, 1)) + read_imagef(in, blend, corner + 1));
  const float4 pixel = read_imagef(in, at);
  write_imagef(out, at, pixel + amount * (pixel - blurred));
}
