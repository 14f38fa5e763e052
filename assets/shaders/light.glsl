// The lamp and the room's light. Squaring a colour stands in for the sRGB curve, which is slow in software.
uniform vec3 lamp;  // Towards it.
const vec3 LAMP_COLOUR = vec3(0.80, 0.73, 0.62);
const vec3 SKY = vec3(0.47, 0.48, 0.54);
const vec3 BOUNCE = vec3(0.33, 0.25, 0.18);
const vec3 DUSK = vec3(0.20, 0.225, 0.29);  // Where the room fades out; not squared.
