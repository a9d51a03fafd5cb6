// The same clip as chart.toml.
import React from 'react';
import {AbsoluteFill, Composition, Easing, interpolate, registerRoot, useCurrentFrame} from 'remotion';

const BARS = [[0.15, 0.3, '#12a594'], [0.337, 0.5, '#12a594'], [0.523, 0.7, '#12a594'], [0.71, 1, '#ff8a3d']];
const HELD = {extrapolateLeft: 'clamp', extrapolateRight: 'clamp'};
const line = (top, font) => ({position: 'absolute', top, width: '100%', textAlign: 'center', color: 'white', font});
const slide = (since, distance) => ({
  opacity: interpolate(since, [0, 0.375], [0, 1], HELD),
  transform: `translateY(${interpolate(since, [0, 0.6], [distance, 0], {...HELD, easing: Easing.bezier(0.2, 0.8, 0.2, 1)})}px)`,
});

const Clip = () => {
  const time = useCurrentFrame() / 30;
  const card = {position: 'absolute', inset: '38% 10% 8%', borderRadius: 32, background: '#f4f7f7', boxShadow: '0 9px 26px #0009'};
  return <AbsoluteFill style={{background: 'linear-gradient(#06202b, #0d4a52)'}}>
    <div style={{...card, ...slide(time, 86)}} />
    <div style={line(96, '700 76px sans-serif')}>
      {[...'Revenue by quarter'].map((letter, index) =>
        <span key={index} style={{display: 'inline-block', whiteSpace: 'pre', ...slide(time - 0.03 * index, 38)}}>{letter}</span>)}
    </div>
    <div style={{...line(204, '800 151px sans-serif'), fontVariantNumeric: 'tabular-nums'}}>{Math.round(480000 * time).toLocaleString('en-US')}</div>
    {BARS.map(([left, height, background]) => <div key={left} style={{
      position: 'absolute', left: 1920 * left, bottom: '12%', width: '14%', borderRadius: 13, background,
      height: 475 * interpolate(time, [0, 10], [0.05, height]),
    }} />)}
  </AbsoluteFill>;
};

registerRoot(() => <Composition id="clip" component={Clip} width={1920} height={1080} fps={30} durationInFrames={300} />);
