<robot name="mimic">
  <link name="world"/>
  <link name="lead">
    <inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <link name="follow">
    <inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="lead" type="revolute">
    <parent link="world"/><child link="lead"/><axis xyz="0 0 1"/>
    <limit lower="0.25" upper="3" effort="0" velocity="0"/>
  </joint>
  <joint name="follow" type="continuous">
    <parent link="world"/><child link="follow"/><origin xyz="1 0 0"/><axis xyz="0 0 1"/>
    <mimic joint="lead" multiplier="-2" offset="0.1"/>
  </joint>
</robot>
