<mujoco>
  <worldbody>
    <body name="motor" pos="0 0 0"><joint name="motor" axis="0 0 1"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="capped" pos="1 0 0"><joint name="capped" axis="0 0 1"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="position" pos="2 0 0"><joint name="position" axis="0 0 1"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="split" pos="3 0 0"><joint name="split" axis="0 0 1"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="velocity" pos="4 0 0"><joint name="velocity" axis="0 0 1"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="left" pos="5 0 0"><joint name="left" axis="0 0 1"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="right" pos="6 0 0"><joint name="right" axis="0 0 1"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="filtered" pos="7 0 0"><joint name="filtered" axis="0 0 1"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="integrated" pos="8 0 0"><joint name="integrated" axis="0 0 1"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="drone" pos="0 5 0" gravcomp="1">
      <freejoint/>
      <inertial pos="0 0 0" mass="2" diaginertia="1 1 1"/>
      <site name="rotor" pos="0.5 0 0"/>
      <site name="nozzle" euler="0 90 0"/>
    </body>
  </worldbody>
  <tendon>
    <fixed name="sum"><joint joint="left" coef="1"/><joint joint="right" coef="2"/></fixed>
  </tendon>
  <actuator>
    <motor name="motor" joint="motor" gear="4" ctrlrange="-1 1"/>
    <motor name="capped" joint="capped" gear="2" forcerange="-1 3"/>
    <position name="position" joint="position" kp="25" gear="2"/>
    <position name="spring" joint="split" kp="100"/>
    <velocity name="damper" joint="split" kv="20"/>
    <velocity name="velocity" joint="velocity" kv="2"/>
    <position name="sum" tendon="sum" kp="2000" kv="200"/>
    <general name="filtered" joint="filtered" dyntype="filter" dynprm="0.5"/>
    <general name="integrated" joint="integrated" dyntype="integrator"/>
    <motor name="nozzle" site="nozzle" gear="0 0 3 0 0 0"/>
    <motor name="rotor" site="rotor" gear="0 0 1 0 0 0"/>
  </actuator>
</mujoco>
