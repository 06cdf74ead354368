<robot name="block">
  <link name="block">
    <inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><mesh filename="package://elsewhere/meshes/notched.obj"/></geometry></collision>
  </link>
</robot>
