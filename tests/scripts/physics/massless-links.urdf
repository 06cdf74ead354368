<robot name="arm">
  <link name="base"/>
  <link name="yoke"/>
  <link name="arm">
    <inertial>
      <origin xyz="1 0 0"/>
      <mass value="2"/>
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="tip"/>
  <joint name="pan" type="continuous">
    <parent link="base"/>
    <child link="yoke"/>
    <axis xyz="0 0 1"/>
  </joint>
  <joint name="tilt" type="continuous">
    <parent link="yoke"/>
    <child link="arm"/>
    <axis xyz="0 1 0"/>
  </joint>
  <joint name="mount" type="fixed">
    <parent link="arm"/>
    <child link="tip"/>
    <origin xyz="2 0 0"/>
  </joint>
</robot>
