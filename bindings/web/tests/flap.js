// A ROS package with one hinge, whose mesh is a binary STL.

const CORNERS = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]];
const FACES = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

export const stl = Buffer.alloc(84 + 50 * FACES.length);
stl.writeUInt32LE(FACES.length, 80);
FACES.forEach((face, i) => face.flatMap((corner) => CORNERS[corner]).forEach((x, j) => stl.writeFloatLE(x, 96 + 50 * i + 4 * j)));

export const urdf = (mesh) => `<robot name="flap">
  <link name="base"/>
  <link name="flap">
    <inertial><mass value="2"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><mesh filename="${mesh}"/></geometry></collision>
  </link>
  <joint name="swing" type="revolute">
    <parent link="base"/><child link="flap"/><axis xyz="0 0 1"/>
    <limit lower="-2" upper="2" effort="50" velocity="10"/>
  </joint>
</robot>`;
