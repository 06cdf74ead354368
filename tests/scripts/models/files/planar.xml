<mujoco>
  <worldbody>
    <geom name="floor" type="plane" size="5 5 1" friction="0.1"/>
    <site name="goal" pos="1 2 3"/>
    <body name="puck" pos="0 0 2">
      <joint name="x" type="slide" axis="1 0 0"/>
      <joint name="z" type="slide" axis="0 0 1" ref="2"/>
      <joint name="pitch" axis="0 1 0" armature="3"/>
      <inertial pos="0 0 0" mass="2" diaginertia="1 1 1"/>
      <geom type="box" size="0.5 0.5 0.1" friction="0.5"/>
      <site name="nose" pos="0.5 0 0"/>
    </body>
  </worldbody>
  <actuator><motor name="push" joint="x"/></actuator>
  <keyframe><key name="down" qpos="1 0.1 0" ctrl="20"/></keyframe>
</mujoco>
