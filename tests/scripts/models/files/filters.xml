<!-- In each pair, a ball falls towards one that cannot. -->
<mujoco>
  <default><geom size="0.1"/></default>
  <worldbody>
    <body name="plain-bottom" pos="0 0 0">
      <joint type="slide" axis="1 0 0"/><geom/>
    </body>
    <body name="plain-top" pos="0 0 1"><joint type="slide" axis="0 0 1"/><geom/></body>
    <body name="child-bottom" pos="0 1 0">
      <joint type="slide" axis="1 0 0"/><geom/>
      <body name="child-top" pos="0 0 1"><joint type="slide" axis="0 0 1"/><geom/></body>
    </body>
    <body name="masked-bottom" pos="0 2 0">
      <joint type="slide" axis="1 0 0"/><geom/>
    </body>
    <body name="masked-top" pos="0 2 1"><joint type="slide" axis="0 0 1"/><geom contype="2" conaffinity="2"/></body>
    <body name="excluded-bottom" pos="0 3 0">
      <joint type="slide" axis="1 0 0"/><geom/>
    </body>
    <body name="excluded-top" pos="0 3 1"><joint type="slide" axis="0 0 1"/><geom/></body>
    <body name="mixed-bottom" pos="0 4 0">
      <joint type="slide" axis="1 0 0"/><geom pos="0 0 0.5" contype="2" conaffinity="2"/><geom/>
    </body>
    <body name="mixed-top" pos="0 4 1"><joint type="slide" axis="0 0 1"/><geom/></body>
  </worldbody>
  <contact><exclude body1="excluded-top" body2="excluded-bottom"/></contact>
</mujoco>
