// The lamp and the room's light. Squaring a colour stands in for the sRGB curve, which is slow in software.
uniform vec3 lamp;  // Towards it.
const vec3 LAMP_COLOUR = vec3(0.80, 0.73, 0.62);
const vec3 SKY = vec3(0.48, 0.50, 0.56);
const vec3 BOUNCE = vec3(0.42, 0.36, 0.29);
const vec3 DUSK = vec3(0.20, 0.225, 0.29);  // Where the room fades out; not squared.
