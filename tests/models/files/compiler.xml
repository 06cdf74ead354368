<!-- What MuJoCo's compiler works out, and the public models do not use. -->
<mujoco>
  <compiler eulerseq="zYx" inertiagrouprange="0 2" boundmass="0.05" boundinertia="1e-4" balanceinertia="true"/>
  <default>
    <joint range="-50 70" axis="0 1 0"/>
    <geom size="0.03 0.05 0.07" contype="0" conaffinity="0"/>
    <default class="heavy">
      <geom type="box" density="3000" size="0.04"/>
      <default class="egg">
        <geom type="ellipsoid" euler="10 20 30"/>
      </default>
    </default>
  </default>
  <asset>
    <mesh name="hull" vertex="0 0 0  3 0 0  0 2 0  0 0 1  1 1 1" scale="0.05 -0.06 0.07" refpos="1 0 0" refquat="2 1 0 1"/>
    <mesh name="legacy" scale="0.1 0.1 0.1" refpos="0 1 0" refquat="1 1 0 0"
          vertex="0 0 0  3 0 0  0 2 0  0 0 2  0.3 0.3 0.3" face="0 2 1  0 1 3  0 3 2  1 2 4  2 3 4  3 1 4"/>
    <mesh name="exact" scale="0.1 0.1 0.1" inertia="exact"
          vertex="0 0 0  3 0 0  0 2 0  0 0 2  0.3 0.3 0.3" face="0 2 1  0 1 3  0 3 2  1 2 4  2 3 4  3 1 4"/>
    <mesh name="convex" scale="0.1 0.1 0.1" inertia="convex"
          vertex="0 0 0  3 0 0  0 2 0  0 0 2  0.3 0.3 0.3" face="0 2 1  0 1 3  0 3 2  1 2 4  2 3 4  3 1 4"/>
    <mesh name="shell" scale="0.1 0.1 0.1" inertia="shell"
          vertex="0 0 0  3 0 0  0 2 0  0 0 2  0.3 0.3 0.3" face="0 2 1  0 1 3  0 3 2  1 2 4  2 3 4  3 1 4"/>
  </asset>
  <worldbody>
    <body name="euler" pos="0 0 1" euler="20 30 40" childclass="heavy">
      <joint name="slide" type="slide" axis="1 1 0" range="-1 1" ref="0.2"/>
      <joint name="hinge" pos="0.1 0 0" ref="15"/>
      <geom/>
      <geom class="egg" pos="0.1 0 0" mass="2"/>
      <geom pos="0 0.3 0" group="3"/>
      <frame pos="0 0.2 0" axisangle="1 2 3 50" childclass="egg">
        <geom fromto="0 0 0 0.1 0.1 0"/>
        <body name="framed" xyaxes="0 1 1 1 0 1">
          <frame zaxis="1 1 1" pos="0.1 0 0">
            <joint name="framed" pos="0 0.1 0"/>
          </frame>
          <geom type="cylinder" zaxis="0 0 -1"/>
          <geom type="box" fromto="0 0 0 0 0.2 0.1"/>
        </body>
      </frame>
      <replicate count="3" offset="0.3 0 0" euler="25 0 10" sep="-">
        <geom type="capsule" pos="0 0 0.1"/>
        <replicate count="2" offset="0 0 0.2">
          <body name="copy" pos="0 0.1 0" quat="1 2 3 4">
            <joint name="copy"/>
            <geom type="sphere"/>
          </body>
        </replicate>
      </replicate>
    </body>
    <body name="full" pos="1 0 0">
      <joint/>
      <inertial pos="0.1 0.2 0" mass="3" fullinertia="0.3 0.4 0.5 0.01 -0.02 0.03"/>
      <body name="unbalanced">
        <inertial pos="0 0 0.1" mass="1" diaginertia="0.01 0.02 0.09" euler="10 0 0"/>
      </body>
      <body name="bounded">
        <geom size="0.005"/>
      </body>
      <body name="hull"><geom type="mesh" mesh="hull" pos="0.1 0 0" euler="0 40 0"/></body>
      <body name="legacy"><geom type="mesh" mesh="legacy"/></body>
      <body name="exact"><geom type="mesh" mesh="exact"/></body>
      <body name="convex"><geom type="mesh" mesh="convex"/></body>
      <body name="shell"><geom type="mesh" mesh="shell" density="10"/></body>
      <body name="fitted box"><geom type="box" mesh="convex" fitscale="1.5"/></body>
      <body name="fitted capsule"><geom type="capsule" mesh="convex"/></body>
    </body>
  </worldbody>
</mujoco>
