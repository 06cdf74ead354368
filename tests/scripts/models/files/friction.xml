<mujoco>
  <default><geom type="box" size="0.1 0.1 0.02"/></default>
  <worldbody>
    <geom type="plane" size="1 1 1" friction="0.4" condim="1"/>
    <body name="rough" pos="0 0 0.02"><freejoint/><geom friction="0.6"/></body>
    <body name="smooth" pos="0 1 0.02"><freejoint/><geom friction="0.1"/></body>
    <body name="senior" pos="0 2 0.02"><freejoint/><geom friction="0.1" priority="1"/></body>
    <body name="junior" pos="0 3 0.02"><freejoint/><geom friction="0.6" priority="-1"/></body>
    <body name="frictionless" pos="0 4 0.02"><freejoint/><geom condim="1"/></body>
  </worldbody>
</mujoco>
