<!-- Each wheel has a moment of inertia of 1. -->
<mujoco>
  <worldbody>
    <body name="motor"><joint name="motor" actuatorfrcrange="-2 2"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="servo"><joint name="servo" actuatorfrcrange="-3 3"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
    <body name="filtered"><joint name="filtered"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>
  </worldbody>
  <actuator>
    <motor joint="motor" gear="-10"/>
    <position joint="servo" kp="1000" gear="2"/>
    <general joint="filtered" dyntype="filter" dynprm="0.5" actrange="0 0.5"/>
  </actuator>
</mujoco>
