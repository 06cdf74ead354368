<?xml version="1.0"?>
<!-- An arm of five axes, with a parallel gripper. At zero it points straight up. -->
<robot name="arm">
  <material name="orange"><color rgba="0.93 0.49 0.13 1"/></material>
  <material name="slate"><color rgba="0.24 0.28 0.33 1"/></material>
  <material name="silver"><color rgba="0.78 0.8 0.83 1"/></material>

  <link name="base">
    <inertial>
      <origin xyz="0 0 0.025"/>
      <mass value="5"/>
      <inertia ixx="0.014" iyy="0.014" izz="0.025" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.025"/>
      <geometry><cylinder radius="0.1" length="0.05"/></geometry>
      <material name="slate"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.025"/>
      <geometry><cylinder radius="0.1" length="0.05"/></geometry>
    </collision>
  </link>

  <joint name="waist" type="revolute">
    <parent link="base"/>
    <child link="turret"/>
    <origin xyz="0 0 0.05"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="40" velocity="3"/>
  </joint>

  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.06"/>
      <mass value="2"/>
      <inertia ixx="0.005" iyy="0.005" izz="0.004" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.065" length="0.1"/></geometry>
      <material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.065" length="0.1"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.12" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.055" length="0.14"/></geometry>
      <material name="slate"/>
    </visual>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper-arm"/>
    <origin xyz="0 0 0.12"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.7" upper="1.7" effort="60" velocity="3"/>
  </joint>

  <link name="upper-arm">
    <inertial>
      <origin xyz="0 0 0.175"/>
      <mass value="1.5"/>
      <inertia ixx="0.016" iyy="0.016" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.175"/>
      <geometry><box size="0.06 0.075 0.35"/></geometry>
      <material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.175"/>
      <geometry><box size="0.06 0.075 0.35"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.35" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.045" length="0.1"/></geometry>
      <material name="slate"/>
    </visual>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper-arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.35"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="40" velocity="3"/>
  </joint>

  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.16"/>
      <mass value="1"/>
      <inertia ixx="0.009" iyy="0.009" izz="0.0004" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.16"/>
      <geometry><box size="0.045 0.055 0.32"/></geometry>
      <material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.16"/>
      <geometry><box size="0.045 0.055 0.32"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.32" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.034" length="0.075"/></geometry>
      <material name="slate"/>
    </visual>
  </link>

  <joint name="pitch" type="revolute">
    <parent link="forearm"/>
    <child link="wrist"/>
    <origin xyz="0 0 0.32"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="12" velocity="4"/>
  </joint>

  <link name="wrist">
    <inertial>
      <origin xyz="0 0 0.035"/>
      <mass value="0.3"/>
      <inertia ixx="0.0002" iyy="0.0002" izz="0.0001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.035"/>
      <geometry><cylinder radius="0.024" length="0.07"/></geometry>
      <material name="silver"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.035"/>
      <geometry><cylinder radius="0.024" length="0.07"/></geometry>
    </collision>
  </link>

  <joint name="roll" type="revolute">
    <parent link="wrist"/>
    <child link="palm"/>
    <origin xyz="0 0 0.07"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="8" velocity="4"/>
  </joint>

  <link name="palm">
    <inertial>
      <origin xyz="0 0 0.015"/>
      <mass value="0.3"/>
      <inertia ixx="0.0004" iyy="0.0001" izz="0.0005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.015"/>
      <geometry><box size="0.045 0.13 0.03"/></geometry>
      <material name="slate"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.015"/>
      <geometry><box size="0.045 0.13 0.03"/></geometry>
    </collision>
  </link>

  <joint name="grip" type="prismatic">
    <parent link="palm"/>
    <child link="left-finger"/>
    <origin xyz="0 0 0.03"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.05" effort="20" velocity="0.2"/>
  </joint>

  <link name="left-finger">
    <inertial>
      <origin xyz="0 0.005 0.03"/>
      <mass value="0.05"/>
      <inertia ixx="2e-5" iyy="2e-5" izz="4e-6" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0.005 0.03"/>
      <geometry><box size="0.028 0.01 0.06"/></geometry>
      <material name="silver"/>
    </visual>
    <collision>
      <origin xyz="0 0.005 0.03"/>
      <geometry><box size="0.028 0.01 0.06"/></geometry>
    </collision>
  </link>

  <joint name="grip-mirror" type="prismatic">
    <parent link="palm"/>
    <child link="right-finger"/>
    <origin xyz="0 0 0.03"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.05" effort="20" velocity="0.2"/>
    <mimic joint="grip"/>
  </joint>

  <link name="right-finger">
    <inertial>
      <origin xyz="0 -0.005 0.03"/>
      <mass value="0.05"/>
      <inertia ixx="2e-5" iyy="2e-5" izz="4e-6" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.005 0.03"/>
      <geometry><box size="0.028 0.01 0.06"/></geometry>
      <material name="silver"/>
    </visual>
    <collision>
      <origin xyz="0 -0.005 0.03"/>
      <geometry><box size="0.028 0.01 0.06"/></geometry>
    </collision>
  </link>

  <!-- The point between the fingertips. -->
  <joint name="tool-mount" type="fixed">
    <parent link="palm"/>
    <child link="tool"/>
    <origin xyz="0 0 0.08"/>
  </joint>

  <link name="tool"/>
</robot>
