<!-- A base of two welded bodies, and two fingers that start deep inside each other. -->
<mujoco>
  <default><geom size="0.1"/><joint type="slide" axis="1 0 0"/></default>
  <worldbody>
    <body name="foot">
      <body name="post" pos="0 0 1">
        <body name="left" pos="-0.05 0 1"><joint name="left"/><geom/></body>
        <body name="right" pos="0.05 0 1"><joint name="right"/><geom/></body>
      </body>
    </body>
  </worldbody>
</mujoco>
