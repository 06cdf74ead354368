<mujoco>
  <compiler angle="radian" settotalmass="5"/>
  <default><geom size="0.1 0.2 0.3"/><default class="c"><joint damping="1" range="-1 1"/></default></default>
  <asset>
    <mesh name="m" vertex="0 0 0 1 0 0 0 1 0 0 0 1"/>
    <hfield name="h" nrow="2" ncol="2" size="1 1 1 1" elevation="0 1 2 3"/>
  </asset>
  <worldbody>
    <geom name="floor" type="hfield" hfield="h"/>
    <body name="a" pos="0 0 3" childclass="c">
      <joint name="j"/><joint name="k" type="slide" springdamper="0.1 1"/><geom name="g" type="mesh" mesh="m"/>
      <replicate count="2" offset="1 0 0"><body name="b"><joint type="ball"/><geom/><site name="s"/></body></replicate>
    </body>
  </worldbody>
  <contact><pair geom1="floor" geom2="g"/><exclude body1="a" body2="b"/></contact>
  <tendon><fixed name="t" range="0 1"><joint joint="j" coef="1"/><joint joint="k" coef="2"/></fixed></tendon>
  <equality><connect body1="b" anchor="0 0 1"/><joint joint1="j" joint2="k"/></equality>
  <actuator><position tendon="t" dampratio="1"/><motor site="s"/></actuator>
  <keyframe><key qpos="0.1 0.1 1 0 0 0" ctrl="1"/></keyframe>
</mujoco>
