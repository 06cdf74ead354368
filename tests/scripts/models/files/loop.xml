<!-- A parallelogram, and two sliders on one tendon. -->
<mujoco>
  <default><geom type="capsule" size="0.02" contype="0" conaffinity="0"/><joint axis="0 1 0"/></default>
  <worldbody>
    <body name="crank">
      <joint name="crank"/><geom fromto="0 0 0 0 0 -1"/>
      <body name="coupler" pos="0 0 -1"><joint name="knee"/><geom fromto="0 0 0 1 0 0"/></body>
    </body>
    <body name="rocker" pos="1 0 0"><joint name="rocker"/><geom fromto="0 0 0 0 0 -1"/></body>
    <body name="heavy" pos="3 0 0"><joint name="heavy" type="slide" axis="0 0 1"/><geom type="sphere" mass="3"/></body>
    <body name="light" pos="4 0 0"><joint name="light" type="slide" axis="0 0 1"/><geom type="sphere" mass="2"/></body>
  </worldbody>
  <tendon>
    <fixed name="rope" limited="true" range="0 10"><joint joint="heavy" coef="1"/><joint joint="light" coef="1"/></fixed>
  </tendon>
  <equality><connect body1="coupler" body2="rocker" anchor="1 0 0"/></equality>
</mujoco>
