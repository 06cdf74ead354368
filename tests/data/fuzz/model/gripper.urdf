<robot name="gripper">
  <material name="red"><color rgba="1 0 0 1"/></material>
  <link name="palm">
    <inertial><origin xyz="0 0 0.1" rpy="0 1 0"/><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0.1"/></inertial>
    <visual><geometry><cylinder radius="0.1" length="0.2"/></geometry><material name="red"/></visual>
  </link>
  <link name="left"><collision><geometry><box size="0.1 0.1 0.3"/></geometry></collision></link>
  <link name="right"><contact><lateral_friction value="1"/></contact></link>
  <link name="tip"/>
  <joint name="left" type="prismatic">
    <parent link="palm"/><child link="left"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.1" effort="20" velocity="1"/><dynamics damping="1" friction="1"/>
  </joint>
  <joint name="right" type="revolute">
    <parent link="palm"/><child link="right"/><mimic joint="left" multiplier="-1" offset="0.1"/>
  </joint>
  <joint name="tip" type="planar"><parent link="right"/><child link="tip"/><origin xyz="0 0 0.2"/></joint>
</robot>
