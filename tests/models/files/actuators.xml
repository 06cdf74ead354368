<!-- Each kind of actuator, tendon and equality that is read. MuJoCo's equalities are soft, so they are made stiff. -->
<mujoco>
  <compiler angle="radian"/>
  <option timestep="0.0002" integrator="RK4"/>
  <default>
    <joint axis="0 1 0"/>
    <geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.03" contype="0" conaffinity="0"/>
    <equality solref="0.0005 1" solimp="0.9999 0.9999 0.001"/>
  </default>
  <worldbody>
    <body pos="0 0 1">
      <joint name="shoulder" ref="0.1"/>
      <geom/>
      <body pos="0.3 0 0"><joint name="elbow" springdamper="0.1 0.5" springref="0.2"/><geom/></body>
    </body>
    <body pos="0 1 1"><joint name="wheel" armature="0.02"/><geom/></body>
    <body pos="0 2 1"><joint name="left"/><geom/></body>
    <body pos="0 3 1"><joint name="right"/><geom/></body>
    <body pos="0 4 1"><joint name="leader" ref="0.3"/><geom/></body>
    <body pos="0 5 1"><joint name="follower" ref="-0.2"/><geom/></body>
    <body pos="0 6 1"><joint name="ram" type="slide"/><geom/></body>
    <body pos="0 7 1"><joint name="boom"/><geom/><site name="fan" pos="0.3 0 0" euler="0 0.3 0"/></body>
    <body pos="0 8 1" name="crank">
      <joint name="crank"/>
      <geom/>
      <body pos="0.3 0 0" euler="0 1 0" name="rod"><joint name="rod"/><geom/></body>
    </body>
    <body pos="0.462 8 0.9" name="rocker"><joint name="rocker" pos="0.3 0 0"/><geom/></body>
    <body pos="0 9 1" name="arm"><joint name="arm"/><geom/></body>
    <body pos="0.3 9 1" euler="0 0.5 0" name="load"><freejoint/><geom/></body>
    <replicate count="2" offset="0 1 0">
      <body pos="0 10 1"><joint name="copy"/><geom/></body>
    </replicate>
  </worldbody>
  <tendon>
    <fixed name="difference" stiffness="2" damping="0.1" springlength="0.1">
      <joint joint="left" coef="1"/>
      <joint joint="right" coef="-0.5"/>
    </fixed>
  </tendon>
  <equality>
    <joint joint1="follower" joint2="leader" polycoef="0 -2 0 0 0"/>
    <connect body1="rod" body2="rocker" anchor="0.3 0 0"/>
    <weld body1="arm" body2="load" anchor="0.1 0 0"/>
  </equality>
  <actuator>
    <position joint="shoulder" kp="8" dampratio="0.8" gear="2"/>
    <velocity joint="wheel" kv="0.5" forcerange="-0.6 0.6"/>
    <motor name="pull" tendon="difference" gear="3"/>
    <general joint="leader" dyntype="filter" dynprm="0.1" gainprm="2" biastype="affine" biasprm="0.1 -1 -0.2"/>
    <cylinder joint="ram" area="20" timeconst="0.05"/>
    <motor name="fan" site="fan" gear="0 0 1 0 0.1 0" ctrlrange="-2 2"/>
    <intvelocity joint="crank" kp="10" kv="1" actrange="-1 1"/>
    <position joint="arm" kp="20" kv="1" timeconst="0.05"/>
    <motor name="copy" joint="copy"/>
  </actuator>
</mujoco>
