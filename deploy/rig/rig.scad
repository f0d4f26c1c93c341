// A wooden stand, and a printed bracket for a Camera Module 3 or 2. Nobody has printed or built it yet.
// Lengths are in mm. The lens is above the origin, z = 0 is the tray's floor, and the post stands at the back (+y).
// The console gives the cut list.

/* [What to make] */
layout = "tray"; // [tray, tray-and-bowl]
part = "rig"; // [rig, bracket, stand, camera, play-area]

/* [Camera] */
// From the lens to the tray's floor. 0: the usual height for the layout.
lens_height = 0;
// Along the picture's long side: 66 for a Module 3, 102 for a Module 3 Wide, 62 for a Module 2.
view_angle = 66;
// The picture's width and height in pixels: 1640 x 1232 for a Module 2.
picture = [2304, 1296];

/* [Tray and bowl] */
tray_inside = [200, 150];
tray_wall_height = 30;
tray_wall = 10;
tray_floor = 6;
bowl_diameter = 140;
bowl_height = 60;

/* [Wood] */
board = 18;
post = 44;
arm_width = 70;

/* [Hidden] */
$fn = 48;
spare = 5; // seen beyond the tray and the bowl, since no camera hangs quite straight
gap = 10;

// The camera's board, measured from its lens. The ribbon leaves at the front.
pcb = [25, 23.862, 1.12];
pcb_back_edge = 14.4;
pcb_holes = [for (x = [-10.5, 10.5], from_edge = [2, 14.5]) [x, pcb_back_edge - from_edge]];
lens_proud = 7.5;
standoff = 5; // clears the ribbon's connector, which stands 3 mm behind the board
plate = [36, 66, 3];
plate_front = -12;

with_bowl = layout == "tray-and-bowl";
height = lens_height > 0 ? lens_height : with_bowl ? 330 : 260;
// Beside the bowl the tray is turned, so that the two fill the picture.
tray = with_bowl ? [tray_inside.y, tray_inside.x] : tray_inside;
tray_outside = tray + 2 * [tray_wall, tray_wall];
play_width = tray_outside.x + (with_bowl ? gap + bowl_diameter : 0);
tray_x = (tray_outside.x - play_width) / 2;
bowl_x = (play_width - bowl_diameter) / 2;

// Half of what is seen, for each mm below the lens.
spread = tan(view_angle / 2) * [1, picture.y / picture.x];
function height_to_see(x, y, z) = z + max((abs(x) + spare) / spread.x, (abs(y) + spare) / spread.y);
lowest = max(
    height_to_see(abs(tray_x) + tray.x / 2, tray.y / 2, tray_wall_height),
    with_bowl ? height_to_see(play_width / 2, bowl_diameter / 2, bowl_height - tray_floor) : 0
);

arm_z = height + lens_proud + pcb.z + standoff + plate.z; // of its underside
post_y = ceil(max(height * spread.y, tray_outside.y / 2) + gap); // of its front, which is out of the picture
base_front = -tray_outside.y / 2 - gap;
base_size = [play_width + 2 * gap, post_y + post - base_front, board];
post_size = [post, post, round(arm_z + tray_floor)];
arm_size = [arm_width, post_y + post - plate_front, board];

assert(with_bowl || layout == "tray", "layout should be tray or tray-and-bowl");
assert(height >= lowest, str("the camera would not see it all; make lens_height at least ", ceil(lowest)));

echo(str("Lens to the tray's floor: ", height, " mm"));
echo(str("Base: ", base_size.x, " × ", base_size.y, " × ", board, " mm"));
echo(str("Post: ", post_size.z, " × ", post, " × ", post, " mm"));
echo(str("Arm: ", arm_size.y, " × ", arm_width, " × ", board, " mm"));

module block(size, front, bottom) translate([-size.x / 2, front, bottom]) cube(size);

// As it is printed: flat side down. Its slots let the camera slide until the tray is in the middle.
module bracket() difference() {
    union() {
        block(plate, plate_front, 0);
        for (hole = pcb_holes) translate(hole) cylinder(d = 4.6, h = plate.z + standoff);
    }
    for (hole = pcb_holes) translate([hole.x, hole.y, -1]) cylinder(d = 1.8, h = 20); // an M2 screw cuts its own thread
    for (x = [-9, 9]) hull() for (y = [28, 44]) translate([x, y, -1]) cylinder(d = 3.8, h = 20);
}

module camera() {
    color("seagreen") block(pcb, pcb_back_edge - pcb.y, height + lens_proud);
    color("dimgray") {
        block([10.8, 10.8, 4], -5.4, height + lens_proud - 4);
        translate([0, 0, height]) cylinder(d = 6, h = lens_proud);
    }
}

module stand() {
    color("burlywood") block(base_size, base_front, -tray_floor - board);
    color("peru") block(post_size, post_y, -tray_floor);
    color("burlywood") block(arm_size, plate_front, arm_z);
}

module tray_inside(above = 0) translate([tray_x, 0, 0]) block([tray.x, tray.y, tray_wall_height + above], -tray.y / 2, 0);

// It stands on the base, beside the tray.
module bowl(inset = 0) translate([bowl_x, 0, bowl_height - tray_floor]) intersection() {
    scale([bowl_diameter / 2 - inset, bowl_diameter / 2 - inset, bowl_height - inset]) sphere(1);
    translate([0, 0, -bowl_height]) cylinder(d = bowl_diameter + 1, h = bowl_height + inset);
}

module rig() {
    stand();
    camera();
    color("darkorange") translate([0, 0, arm_z]) rotate([0, 180, 0]) bracket();
    color("seagreen") block([56, 85, 2], 30, arm_z + board + 4); // the Pi
    color("darkgreen") render() difference() {
        translate([tray_x, 0, 0]) block([each tray_outside, tray_floor + tray_wall_height], -tray_outside.y / 2, -tray_floor);
        tray_inside(above = 1);
    }
    if (with_bowl) color("white") render() difference() { bowl(); bowl(inset = 3); }
    // What the camera sees
    color("skyblue", 0.22) translate([0, 0, 1]) linear_extrude(height, scale = 0) square(2 * height * spread, center = true);
}

if (part == "rig") rig();
if (part == "bracket") color("darkorange") bracket();
if (part == "stand") stand();
if (part == "camera") camera();
if (part == "play-area") { tray_inside(); if (with_bowl) bowl(); }
